package protocol

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// grpcMethod turns one link's JSON into messages, and the answer's messages into JSON.
type grpcMethod struct {
	protoreflect.MethodDescriptor
	types    *dynamicpb.Types
	isHealth bool
	// fixedRequest is the framed message, where it never varies.
	fixedRequest []byte
}

func prepareGRPC(ctx context.Context, c *Client, dial Dial) error {
	var methods []*grpcMethod
	for _, l := range c.links {
		path := l.target(nil)
		service, name, _ := strings.Cut(path[1:], "/")
		if !protoreflect.FullName(service).IsValid() || !protoreflect.Name(name).IsValid() {
			return fmt.Errorf("%w: the path %q is not of the form /package.Service/Method", ErrConfig, path)
		}
		var files *protoregistry.Files
		var err error
		switch {
		case path == scenarios.HealthCheck:
			files, err = healthFiles()
		case len(c.class.Descriptors) > 0:
			files, err = givenFiles(c.class.Descriptors)
		default:
			files, err = reflectFiles(ctx, dial, l, service)
		}
		if err != nil {
			return err
		}
		method, err := findMethod(files, service, name)
		if err == nil {
			err = method.fit(l.body)
		}
		if err != nil {
			return fmt.Errorf("%w: %w", ErrConfig, err)
		}
		method.isHealth = path == scenarios.HealthCheck
		methods = append(methods, method)
	}
	if c.class.Stream && !slices.ContainsFunc(methods, (*grpcMethod).streams) {
		return fmt.Errorf("%w: %s is not a streaming method: remove stream", ErrConfig, methods[0].FullName())
	}
	c.methods.Store(&methods)
	return nil
}

func findMethod(files *protoregistry.Files, serviceName, name string) (*grpcMethod, error) {
	found, _ := files.FindDescriptorByName(protoreflect.FullName(serviceName))
	service, ok := found.(protoreflect.ServiceDescriptor)
	if !ok {
		return nil, fmt.Errorf("there is no gRPC service %s", serviceName)
	}
	method := service.Methods().ByName(protoreflect.Name(name))
	if method == nil {
		var names []string
		for i := range service.Methods().Len() {
			names = append(names, string(service.Methods().Get(i).Name()))
		}
		return nil, fmt.Errorf("%s has no method %s, only %s", serviceName, name, strings.Join(names, ", "))
	}
	if method.Input().IsPlaceholder() || method.Output().IsPlaceholder() {
		return nil, fmt.Errorf("the descriptors lack the messages of %s: build them with --include_imports", method.FullName())
	}
	return &grpcMethod{MethodDescriptor: method, types: dynamicpb.NewTypes(files)}, nil
}

func (m *grpcMethod) streams() bool {
	return m.IsStreamingClient() || m.IsStreamingServer()
}

// misfit picks out of protojson's message the parts that hold no value from the body.
var misfit = regexp.MustCompile(`\(line \d+:\d+\)|(unknown|duplicate) field "[^"]*"|invalid value for \w+ field \w+|required field \S+ not set`)

// fit checks the body against the method. With placeholders, only the names of fields can be checked.
func (m *grpcMethod) fit(body template) error {
	standIns := map[string]string{}
	for _, s := range body.slots {
		standIns[s.name] = "0"
	}
	request, err := m.encode(body.render(standIns))
	if err != nil && (body.fixed() || strings.Contains(err.Error(), "unknown field")) {
		return fmt.Errorf("the body is not JSON for a %s %s", m.Input().FullName(), strings.Join(misfit.FindAllString(err.Error(), -1), ": "))
	}
	if body.fixed() {
		m.fixedRequest = request
	}
	return nil
}

// encode gives a framed message. An empty body is the empty message.
func (m *grpcMethod) encode(body []byte) ([]byte, error) {
	message := dynamicpb.NewMessage(m.Input())
	if len(bytes.TrimSpace(body)) > 0 {
		if err := (protojson.UnmarshalOptions{Resolver: m.types}).Unmarshal(body, message); err != nil {
			return nil, err
		}
	}
	encoded, err := proto.Marshal(message)
	return frameMessage(encoded), err
}

// decode gives a line of JSON for each message.
func (m *grpcMethod) decode(messages [][]byte) ([]byte, error) {
	var lines bytes.Buffer
	for _, encoded := range messages {
		message := dynamicpb.NewMessage(m.Output())
		var text []byte
		err := proto.Unmarshal(encoded, message)
		if err == nil {
			text, err = protojson.MarshalOptions{Resolver: m.types, EmitDefaultValues: true}.Marshal(message)
		}
		// protojson varies its spacing on purpose.
		if err != nil || json.Compact(&lines, text) != nil {
			return nil, &failure{timeline.BadContent, "the answer is not a " + string(m.Output().FullName())}
		}
		lines.WriteByte('\n')
	}
	return lines.Bytes(), nil
}

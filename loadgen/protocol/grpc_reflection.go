package protocol

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"

	"lastcall/timeline"
)

// Field numbers in grpc/reflection/v1/reflection.proto, which v1alpha shares.
const (
	askFileByName      protowire.Number = 3
	askFileBySymbol    protowire.Number = 4
	fileAnswer         protowire.Number = 4
	fileAnswerContents protowire.Number = 1
)

const reflectionTimeout = 10 * time.Second

// reflector asks one server for descriptors, with a call for each question.
type reflector struct {
	session *http2Session
	// link is a copy of the class's, for its host, its TLS and any credentials in its headers.
	link link
	// versions are those that the server may have, the best first.
	versions []string
}

func reflectFiles(ctx context.Context, dial Dial, l *link, service string) (*protoregistry.Files, error) {
	conn, err := dial(ctx)
	if err != nil {
		return nil, fmt.Errorf("gRPC reflection: %w", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	r := &reflector{session: newHTTP2Session(newWire(conn)), link: *l, versions: []string{"v1", "v1alpha"}}
	r.link.uploadRate, r.link.downloadRate, r.link.fixedHTTP2 = 0, 0, nil
	var linked *protoregistry.Files
	files, err := r.ask(askFileBySymbol, service)
	if err == nil {
		linked, err = linkFiles(files, func(name string) ([]*protoFile, error) { return r.ask(askFileByName, name) })
	}
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return linked, err
}

// ask gives no files if the server does not know the name.
func (r *reflector) ask(question protowire.Number, name string) ([]*protoFile, error) {
	request := frameMessage(protowire.AppendString(protowire.AppendTag(nil, question, protowire.BytesType), name))
	for ; len(r.versions) > 0; r.versions = r.versions[1:] {
		r.link.path = newTemplate("/grpc.reflection."+r.versions[0]+".ServerReflection/ServerReflectionInfo", nil)
		st := r.session.newStream(&r.link, Call{Deadline: time.Now().Add(reflectionTimeout)}, new(timeline.Request))
		answer := newGRPCAnswer(st, true)
		code, err := answer.complete(request)
		st.release()
		r.session.keeper.release(st.record)
		outcome, _ := Classify(err)
		switch {
		case code == codes.Unimplemented || st.status == http.StatusNotFound:
			continue
		case outcome == timeline.Garbled:
			return nil, fmt.Errorf("%w: gRPC reflection: %w", ErrConfig, err)
		case err != nil:
			return nil, fmt.Errorf("gRPC reflection: %w", err)
		case code == codes.Unauthenticated || code == codes.PermissionDenied:
			return nil, fmt.Errorf("%w: gRPC reflection answered %s: give credentials in headers, or give descriptors", ErrConfig, code)
		case code != codes.OK && code != codes.NotFound:
			return nil, fmt.Errorf("gRPC reflection answered %s", code)
		}
		return reflectedFiles(answer.messages)
	}
	return nil, fmt.Errorf("%w: the server has no gRPC reflection: turn it on, or give descriptors", ErrConfig)
}

func reflectedFiles(messages [][]byte) ([]*protoFile, error) {
	var files []*protoFile
	for _, contents := range bytesFields(bytesFields(messages, fileAnswer), fileAnswerContents) {
		file := new(protoFile)
		if err := proto.Unmarshal(contents, file); err != nil {
			return nil, fmt.Errorf("%w: gRPC reflection gave a malformed descriptor: %w", ErrConfig, err)
		}
		files = append(files, file)
	}
	return files, nil
}

// bytesFields gathers the values of one length-delimited field from serialized messages.
func bytesFields(messages [][]byte, wanted protowire.Number) (values [][]byte) {
	for _, message := range messages {
		for {
			number, kind, size := protowire.ConsumeField(message)
			if size < 0 {
				break
			}
			if number == wanted && kind == protowire.BytesType {
				_, _, tagSize := protowire.ConsumeTag(message)
				value, _ := protowire.ConsumeBytes(message[tagSize:])
				values = append(values, value)
			}
			message = message[size:]
		}
	}
	return values
}

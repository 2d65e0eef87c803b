package protocol

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	// Descriptor sets often leave out the well-known types.
	_ "google.golang.org/protobuf/types/known/anypb"
	_ "google.golang.org/protobuf/types/known/durationpb"
	_ "google.golang.org/protobuf/types/known/emptypb"
	_ "google.golang.org/protobuf/types/known/fieldmaskpb"
	_ "google.golang.org/protobuf/types/known/structpb"
	_ "google.golang.org/protobuf/types/known/timestamppb"
	_ "google.golang.org/protobuf/types/known/wrapperspb"
)

// healthDescriptor stands in for the generated package, which would link all of grpc-go into the agent.
const healthDescriptor = `
name: "grpc/health/v1/health.proto" package: "grpc.health.v1" syntax: "proto3"
message_type {
  name: "HealthCheckRequest"
  field { name: "service" number: 1 type: TYPE_STRING label: LABEL_OPTIONAL }
}
message_type {
  name: "HealthCheckResponse"
  field { name: "status" number: 1 type: TYPE_ENUM type_name: "ServingStatus" label: LABEL_OPTIONAL }
  enum_type {
    name: "ServingStatus"
    value { name: "UNKNOWN" number: 0 }
    value { name: "SERVING" number: 1 }
    value { name: "NOT_SERVING" number: 2 }
    value { name: "SERVICE_UNKNOWN" number: 3 }
  }
}
service {
  name: "Health"
  method { name: "Check" input_type: "HealthCheckRequest" output_type: "HealthCheckResponse" }
}`

type protoFile = descriptorpb.FileDescriptorProto

func healthFiles() (*protoregistry.Files, error) {
	file := new(protoFile)
	if err := prototext.Unmarshal([]byte(healthDescriptor), file); err != nil {
		return nil, err
	}
	return linkFiles([]*protoFile{file}, nil)
}

func isServing(answer []byte) bool {
	status, _ := jsonAt(answer, "status")
	return status == "SERVING"
}

func givenFiles(serialized []byte) (*protoregistry.Files, error) {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(serialized, &set); err != nil {
		return nil, fmt.Errorf("%w: the descriptors are not a FileDescriptorSet: %w", ErrConfig, err)
	}
	return linkFiles(set.File, nil)
}

// linkFiles adds the files' imports, from those built in or else through fetch, which may be nil.
// One that stays missing is let pass, since it often holds only annotations.
func linkFiles(files []*protoFile, fetch func(name string) ([]*protoFile, error)) (*protoregistry.Files, error) {
	var set descriptorpb.FileDescriptorSet
	has := func(name string) bool {
		return slices.ContainsFunc(set.File, func(f *protoFile) bool { return f.GetName() == name })
	}
	add := func(files ...*protoFile) {
		for _, file := range files {
			if !has(file.GetName()) {
				set.File = append(set.File, file)
			}
		}
	}
	add(files...)
	for i := 0; i < len(set.File); i++ {
		for _, name := range set.File[i].GetDependency() {
			if has(name) {
				continue
			}
			if builtIn, err := protoregistry.GlobalFiles.FindFileByPath(name); err == nil {
				add(protodesc.ToFileDescriptorProto(builtIn))
			} else if fetch != nil {
				fetched, err := fetch(name)
				if err != nil {
					return nil, err
				}
				add(fetched...)
			}
		}
	}
	linked, err := protodesc.FileOptions{AllowUnresolvable: true}.NewFiles(&set)
	if err != nil {
		return nil, fmt.Errorf("%w: the descriptors are not valid: %w", ErrConfig, err)
	}
	return linked, nil
}

package protocol

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	testpb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/reflection"
	reflectionalpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"lastcall/scenarios"
	"lastcall/timeline"
)

func reflectV1(s *grpc.Server) {
	reflection.RegisterV1(s)
}

func reflectV1Alpha(s *grpc.Server) {
	reflectionalpha.RegisterServerReflectionServer(s, reflection.NewServer(reflection.ServerOptions{Services: s})) //nolint:staticcheck // Old servers have only this.
}

func rpc(method, body string) scenarios.Request {
	return scenarios.Request{Path: testService + method, Body: []byte(body)}
}

func serializedSet(t *testing.T, files ...*protoFile) []byte {
	set, err := proto.Marshal(&descriptorpb.FileDescriptorSet{File: files})
	expectEqual(t, "error", err, nil)
	return set
}

func TestGRPCFindsItsMethod(t *testing.T) {
	given := serializedSet(t, protodesc.ToFileDescriptorProto(testpb.File_grpc_testing_test_proto))
	for name, test := range map[string]struct {
		server      server
		descriptors []byte
	}{
		"v1":                {server: serveGRPC(t, reflectV1).server},
		"v1alpha":           {server: serveGRPC(t, reflectV1Alpha).server},
		"descriptors":       {serveGRPC(t, nil).server, given},
		"net/http, and TLS": {server: serveHTTP(t, true, newGRPCServer(t, reflectV1Alpha).rpc.ServeHTTP)},
	} {
		t.Run(name, func(t *testing.T) {
			request := rpc("UnaryCall", `{"payload": {"body": "{{data}}"}}`)
			request.Expect.Contains = `"body":"{{data}}"`
			request.Captures = []scenarios.Capture{{Name: "user", JSON: "username"}}
			class := classOf(scenarios.GRPC, request)
			class.Descriptors = test.descriptors
			c := test.server.connect(t, class)
			for _, size := range []int{4, 400000, 8} {
				values := map[string]string{"data": strings.Repeat("A", size)}
				got := c.call(Call{Values: values})
				expect(t, got, timeline.OK, "")
				expectEqual(t, "status", got.Status, 0)
				expectEqual(t, "capture", values["user"], "ada")
				expectEqual(t, "usable", c.Usable(), true)
			}
			expect(t, c.call(Call{Values: map[string]string{"data": "secret!"}}), timeline.Unsent, "does not fit")
		})
	}
}

func TestImportsAreFetchedOnce(t *testing.T) {
	file := func(name string, imports ...string) *protoFile { return &protoFile{Name: &name, Dependency: imports} }
	var asked []string
	files, err := linkFiles([]*protoFile{file("a", "b", "google/protobuf/empty.proto", "missing")}, func(name string) ([]*protoFile, error) {
		asked = append(asked, name)
		return map[string][]*protoFile{"b": {file("b", "c"), file("c")}}[name], nil
	})
	expectEqual(t, "error", err, nil)
	expectEqual(t, "files asked for", strings.Join(asked, " "), "b missing")
	_, err = files.FindDescriptorByName(protoreflect.FullName("google.protobuf.Empty"))
	expectEqual(t, "error", err, nil)
}

func TestGRPCConfigErrors(t *testing.T) {
	s := serveGRPC(t, reflectV1)
	garbage := classOf(scenarios.GRPC, rpc("UnaryCall", ""))
	garbage.Descriptors = []byte("syntax = 'proto3';")
	for want, class := range map[string]scenarios.Class{
		"not of the form":              classOf(scenarios.GRPC, scenarios.Request{Path: "/orders"}),
		"no gRPC service no.Such":      classOf(scenarios.GRPC, scenarios.Request{Path: "/no.Such/Call"}),
		"no method Nap, only":          classOf(scenarios.GRPC, rpc("Nap", "")),
		`unknown field "colour"`:       classOf(scenarios.GRPC, rpc("UnaryCall", `{"colour": "{{unique}}"}`)),
		"int32 field responseSize":     classOf(scenarios.GRPC, rpc("UnaryCall", `{"responseSize": "secret"}`)),
		"not JSON for a grpc.testing.": classOf(scenarios.GRPC, rpc("UnaryCall", `secret`)),
		"not a streaming method":       streamOf(scenarios.GRPC, rpc("UnaryCall", "")),
		"not a FileDescriptorSet":      garbage,
	} {
		if _, err := s.prepare(t, class); !errors.Is(err, ErrConfig) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want ErrConfig with %q", err, want)
		}
	}
}

func TestReflectionFails(t *testing.T) {
	class := classOf(scenarios.GRPC, rpc("UnaryCall", ""))
	_, err := serveGRPC(t, nil).prepare(t, class)
	expectEqual(t, "ErrConfig with no reflection", errors.Is(err, ErrConfig), true)
	_, err = serveFrames(t, func(p peer) { p.headers(true, ":status", "503"); awaitClose(p.conn) }).prepare(t, class)
	expectEqual(t, "worth another try", err != nil && !errors.Is(err, ErrConfig), true)
}

func TestGRPCUnaryAnswers(t *testing.T) {
	s := serveGRPC(t, reflectV1)
	expected := rpc("UnaryCall", `{"responseStatus": {"code": 5}}`)
	expected.Expect.Status = []int{5}
	drained := rpc("StreamingOutputCall", `{"responseParameters": [{}, {"size": 3}], "responseStatus": {}}`)
	drained.Expect.Matches = `(?s)"body":"".*\n.*"body":"AAAA"`
	for name, test := range map[string]struct {
		request scenarios.Request
		want    timeline.Outcome
		code    int
	}{
		"error":            {rpc("UnaryCall", `{"responseStatus": {"code": 14}}`), timeline.BadStatus, 14},
		"expected error":   {expected, timeline.OK, 5},
		"streaming method": {drained, timeline.OK, 0},
	} {
		t.Run(name, func(t *testing.T) {
			c := s.connect(t, classOf(scenarios.GRPC, test.request))
			got := c.call(Call{})
			expect(t, got, test.want, "")
			expectEqual(t, "status", got.Status, test.code)
			expectEqual(t, "usable", c.Usable(), true)
		})
	}
}

var healthCheck = classOf(scenarios.GRPC, scenarios.Request{Path: scenarios.HealthCheck})

func TestHealthCheckNeedsNoReflection(t *testing.T) {
	s := serveGRPC(t, nil)
	for service, want := range map[string]timeline.Outcome{"": timeline.OK, "sick": timeline.BadContent, "unheard-of": timeline.BadStatus} {
		class := classOf(scenarios.GRPC, scenarios.Request{Path: scenarios.HealthCheck, Body: fmt.Appendf(nil, `{"service": %q}`, service)})
		expect(t, s.connect(t, class).call(Call{}), want, "")
	}
}

func TestAnswersThatAreNotWholeGRPC(t *testing.T) {
	for detail, test := range map[string]struct {
		status                  int
		contentType, body, code string
		want                    timeline.Outcome
	}{
		"HTTP 502":   {502, "text/html", "secret", "", timeline.BadStatus},
		"not gRPC":   {200, "text/html", "secret", "", timeline.Garbled},
		"no status":  {200, grpcContentType, "\x00\x00\x00\x00\x00", "", timeline.Truncated},
		"no message": {200, grpcContentType, "", "0", timeline.Truncated},
		"part-way":   {200, grpcContentType, "\x00\x00\x00\x00\x09secret", "0", timeline.Truncated},
		"compressed": {200, grpcContentType, "\x01\x00\x00\x00\x00", "0", timeline.Garbled},
		"is not a":   {200, grpcContentType, "\x00\x00\x00\x00\x01\xff", "0", timeline.BadContent},
	} {
		expect(t, serveHTTP(t, false, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", test.contentType)
			w.WriteHeader(test.status)
			fmt.Fprint(w, test.body)
			if test.code != "" {
				w.Header().Set(http.TrailerPrefix+"Grpc-Status", test.code)
			}
		}).connect(t, healthCheck).call(Call{}), test.want, detail)
	}
}

func TestGRPCStreamStatuses(t *testing.T) {
	for name, test := range map[string]struct {
		request scenarios.Request
		want    timeline.Outcome
		code    int
	}{
		"OK":                    {rpc("StreamingOutputCall", `{"responseParameters": [{}], "responseStatus": {}}`), timeline.OK, 0},
		"unavailable once open": {rpc("StreamingOutputCall", `{"responseParameters": [{}], "responseStatus": {"code": 14}}`), timeline.OK, 14},
		"unavailable at once":   {rpc("StreamingOutputCall", `{"responseStatus": {"code": 14}}`), timeline.BadStatus, 14},
		"internal":              {rpc("StreamingOutputCall", `{"responseParameters": [{}], "responseStatus": {"code": 13}}`), timeline.StreamCut, 13},
		"after two messages":    {rpc("FullDuplexCall", `{"responseStatus": {}}`), timeline.OK, 0},
	} {
		t.Run(name, func(t *testing.T) {
			got := serveGRPC(t, reflectV1).connect(t, streamOf(scenarios.GRPC, test.request)).call(Call{})
			expectStreamEnd(t, got, test.want, "")
			expectEqual(t, "status", got.Status, test.code)
		})
	}
}

var openEnded = []scenarios.Request{rpc("StreamingOutputCall", `{"responseParameters": [{}]}`), rpc("FullDuplexCall", "")}

func TestGRPCStreamsAreHeld(t *testing.T) {
	upload := rpc("StreamingInputCall", `{"payload": {"body": "AAAA"}}`)
	upload.Expect.Matches = `"aggregatedPayloadSize":[1-9]`
	for _, request := range append([]scenarios.Request{upload}, openEnded...) {
		got := serveGRPC(t, reflectV1).connect(t, streamOf(scenarios.GRPC, request)).call(Call{Hold: briefly})
		expect(t, got, timeline.OK, "")
		expectEqual(t, "LastOnConn", got.LastOnConn, false)
	}
}

func TestGRPCStreamStaysOpenDuringGracefulStop(t *testing.T) {
	for _, request := range openEnded {
		s, stopped := serveGRPC(t, reflectV1), make(chan struct{})
		c := s.connect(t, streamOf(scenarios.GRPC, request))
		go func() {
			defer close(stopped)
			<-s.opened
			// Stop closes the connection, as SIGKILL would.
			kill := time.AfterFunc(2*repeatEvery, s.rpc.Stop)
			s.rpc.GracefulStop()
			if kill.Stop() {
				t.Error("GracefulStop returned before Stop, so the client closed the stream")
			}
		}()
		expect(t, c.call(Call{}), timeline.StreamCut, "")
		c.Close()
		<-stopped
	}
}

func TestGRPCStreamEndsWithStatusAfterGoAway(t *testing.T) {
	s := serveGRPC(t, reflectV1)
	c := s.connect(t, streamOf(scenarios.GRPC, rpc("FullDuplexCall", `{"responseStatus": {"code": 14}}`)))
	var stopping sync.WaitGroup
	stopping.Go(func() {
		<-s.opened
		s.rpc.GracefulStop()
	})
	// The server sends the status only after a second message, which the client sends after GOAWAY.
	record := c.call(Call{})
	expectStreamEnd(t, record, timeline.OK, "")
	expectEqual(t, "status", record.Status, 14)
	c.Close()
	stopping.Wait()
}

func TestALostConnectionCutsAGRPCStream(t *testing.T) {
	class := streamOf(scenarios.GRPC, rpc("FullDuplexCall", ""))
	class.Descriptors = serializedSet(t, protodesc.ToFileDescriptorProto(testpb.File_grpc_testing_test_proto))
	s := serveFrames(t, func(p peer) { p.headers(false, ":status", "200", "content-type", grpcContentType) })
	expectStreamEnd(t, s.connect(t, class).call(Call{}), timeline.StreamCut, "")
}

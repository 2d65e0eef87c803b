package protocol

import (
	"context"
	"errors"
	"io"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	testpb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/status"
)

const testService = "/grpc.testing.TestService/"

// work is gRPC's own test service. A request's responseStatus says how the call ends.
type work struct {
	testpb.UnimplementedTestServiceServer
	// opened gets a value once a stream's first answer is sent.
	opened chan struct{}
}

func asked(echo *testpb.EchoStatus) error {
	return status.Error(codes.Code(echo.GetCode()), "secret")
}

func (work) UnaryCall(_ context.Context, in *testpb.SimpleRequest) (*testpb.SimpleResponse, error) {
	return &testpb.SimpleResponse{Username: "ada", Payload: in.Payload}, asked(in.ResponseStatus)
}

// StreamingOutputCall sends an answer for each of responseParameters, and stays open if it is given no status.
func (w work) StreamingOutputCall(in *testpb.StreamingOutputCallRequest, stream testpb.TestService_StreamingOutputCallServer) error {
	for _, p := range in.ResponseParameters {
		if err := stream.Send(&testpb.StreamingOutputCallResponse{Payload: &testpb.Payload{Body: make([]byte, p.Size)}}); err != nil {
			return err
		}
	}
	if in.ResponseStatus == nil {
		w.opened <- struct{}{}
		<-stream.Context().Done()
	}
	return asked(in.ResponseStatus)
}

func (work) StreamingInputCall(stream testpb.TestService_StreamingInputCallServer) error {
	for size := 0; ; {
		in, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return stream.SendAndClose(&testpb.StreamingInputCallResponse{AggregatedPayloadSize: int32(size)})
		} else if err != nil {
			return err
		}
		size += len(in.GetPayload().GetBody())
	}
}

// FullDuplexCall echoes, and ends after the second message if it is given a status.
func (w work) FullDuplexCall(stream testpb.TestService_FullDuplexCallServer) error {
	for n := 1; ; n++ {
		in, err := stream.Recv()
		if err != nil {
			return status.Error(codes.Aborted, "the client left")
		}
		if err := stream.Send(&testpb.StreamingOutputCallResponse{Payload: in.Payload}); err != nil {
			return err
		}
		if n == 1 {
			w.opened <- struct{}{}
		} else if in.ResponseStatus != nil {
			return asked(in.ResponseStatus)
		}
	}
}

type grpcServer struct {
	server
	rpc    *grpc.Server
	opened chan struct{}
}

func newGRPCServer(t testing.TB, addReflection func(*grpc.Server)) grpcServer {
	s := grpcServer{rpc: grpc.NewServer(), opened: make(chan struct{}, 1)}
	testpb.RegisterTestServiceServer(s.rpc, work{opened: s.opened})
	checks := health.NewServer()
	checks.SetServingStatus("sick", grpc_health_v1.HealthCheckResponse_NOT_SERVING)
	grpc_health_v1.RegisterHealthServer(s.rpc, checks)
	if addReflection != nil {
		addReflection(s.rpc)
	}
	t.Cleanup(s.rpc.Stop)
	return s
}

func serveGRPC(t testing.TB, addReflection func(*grpc.Server)) grpcServer {
	s, listener := newGRPCServer(t, addReflection), listen(t)
	s.address = listener.Addr().String()
	go func() { _ = s.rpc.Serve(listener) }()
	return s
}

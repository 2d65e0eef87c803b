package cluster

import (
	"context"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"

	"lastcall/agent"
)

// attacher reaches the agent in a pod, and looks for the reason when that fails.
func (n *Namespace) attacher(pod string) agent.Attach {
	return func(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
		executor, err := n.attachExecutor(pod)
		if err != nil {
			return err
		}
		broke := executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: stdin, Stdout: stdout})
		latest, err := n.Client.CoreV1().Pods(n.Name).Get(ctx, pod, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return fmt.Errorf("%w: its pod was deleted", agent.ErrEnded)
		} else if err == nil && cannotRun(latest) != "" {
			return fmt.Errorf("%w: %s", agent.ErrEnded, cannotRun(latest))
		}
		return broke
	}
}

func (n *Namespace) attachExecutor(pod string) (remotecommand.Executor, error) {
	url := n.Client.CoreV1().RESTClient().Post().Namespace(n.Name).Resource("pods").Name(pod).SubResource("attach").
		VersionedParams(&corev1.PodAttachOptions{Container: agentContainer, Stdin: true, Stdout: true}, scheme.ParameterCodec).URL()
	// SPDY takes one hop less than WebSocket, which is for the proxies that refuse it.
	spdy, err := remotecommand.NewSPDYExecutor(n.config, "POST", url)
	if err != nil {
		return nil, err
	}
	webSocket, err := remotecommand.NewWebSocketExecutor(n.config, "GET", url.String())
	if err != nil {
		return nil, err
	}
	return remotecommand.NewFallbackExecutor(spdy, webSocket, httpstream.IsUpgradeFailure)
}

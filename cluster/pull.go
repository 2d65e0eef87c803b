package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/agent/image"
)

// LoadAgent is the Cluster's, done once for all of a run's pods.
func (n *Namespace) LoadAgent(ctx context.Context) (string, error) {
	n.agent.Lock()
	defer n.agent.Unlock()
	if n.agent.image == "" {
		name, err := n.Cluster.LoadAgent(ctx)
		if err != nil {
			return "", err
		}
		n.agent.image = name
	}
	return n.agent.image, nil
}

func (c *Cluster) pushAgent(ctx context.Context) (string, error) {
	c.say("Pushing the agent's image to " + c.options.AgentRegistry)
	return image.Push(ctx, c.options.AgentRegistry, c.firstAgentNode().Status.NodeInfo.Architecture)
}

// lendLogin puts the registry's login in the namespace, for as long as the run lasts.
func (n *Namespace) lendLogin(ctx context.Context) error {
	if n.options.PullLogin == nil {
		return nil
	}
	err := n.create(ctx, "secrets", func(ctx context.Context) (metav1.Object, error) {
		made, err := n.Client.CoreV1().Secrets(n.Name).Create(ctx, &corev1.Secret{
			GenerateName: "lastcall-pull-", Labels: map[string]string{ManagedBy: manager},
			Type: corev1.SecretTypeDockerConfigJson,
			Data: map[string][]byte{corev1.DockerConfigJsonKey: n.options.PullLogin},
		}, metav1.CreateOptions{})
		if err == nil {
			n.login = made.Name
		}
		return made, err
	})
	if err != nil {
		return fmt.Errorf("making the agent's pull secret: %w", err)
	}
	return nil
}

func (n *Namespace) pullSecrets() (secrets []corev1.LocalObjectReference) {
	for _, name := range []string{n.options.PullSecret, n.login} {
		if name != "" {
			secrets = append(secrets, corev1.LocalObjectReference{Name: name})
		}
	}
	return secrets
}

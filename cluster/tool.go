package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/agent"
	"lastcall/scenarios"
)

const (
	toolContainer = "tool"
	toolFiles     = "/lastcall/files"
	toolResults   = "/lastcall/out"
	// ResultsPath is the file that a load tool writes. No log holds the results, as a log is rotated.
	ResultsPath = toolResults + "/results"
)

// StartTool runs the user's load tool against a URL, in one pod with a collector, and connects to that.
func (n *Namespace) StartTool(ctx context.Context, tool *scenarios.Tool, url, agentImage, node string, now func() time.Duration) (*Agent, error) {
	pod := Agents{}.pod(agent.Collector, agentImage, node)
	secret := addTool(pod, tool, url)
	if len(secret.Data) > 0 {
		if _, err := n.Client.CoreV1().Secrets(n.Name).Create(ctx, secret, metav1.CreateOptions{}); err != nil {
			return nil, fmt.Errorf("storing its files and variables: %w", err)
		}
	}
	return n.startAgentPod(ctx, pod, now)
}

// addTool returns the Secret that the tool's container needs. The two containers have one user, so
// that the collector may signal the tool.
func addTool(pod *corev1.Pod, tool *scenarios.Tool, url string) *corev1.Secret {
	secret := &corev1.Secret{Name: "lastcall-tool", Data: map[string][]byte{}}
	store := func(data []byte) (key string) {
		key = strconv.Itoa(len(secret.Data))
		secret.Data[key] = data
		return key
	}
	spec, collector := &pod.Spec, &pod.Spec.Containers[0]
	spec.ShareProcessNamespace = new(true)
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: "results", EmptyDir: &corev1.EmptyDirVolumeSource{}})
	results := corev1.VolumeMount{Name: "results", MountPath: toolResults}
	collector.VolumeMounts = append(collector.VolumeMounts, results)

	c := corev1.Container{
		Name: toolContainer, Image: tool.Image, ImagePullPolicy: corev1.PullIfNotPresent, Command: tool.Command, Args: tool.Args,
		Env:          []corev1.EnvVar{{Name: scenarios.URLVariable, Value: url}, {Name: scenarios.ResultsVariable, Value: ResultsPath}},
		VolumeMounts: []corev1.VolumeMount{results}, Resources: collector.Resources,
		SecurityContext: collector.SecurityContext.DeepCopy(), TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
	c.SecurityContext.ReadOnlyRootFilesystem = nil
	// Kubernetes fills in no $(NAME) in a value that comes from a Secret.
	ours := strings.NewReplacer("$("+scenarios.URLVariable+")", url, "$("+scenarios.ResultsVariable+")", ResultsPath)
	for _, name := range slices.Sorted(maps.Keys(tool.Env)) {
		from := &corev1.SecretKeySelector{Key: store([]byte(ours.Replace(tool.Env[name])))}
		from.Name = secret.Name
		c.Env = append(c.Env, corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: from}})
	}
	if len(tool.Files) > 0 {
		files := &corev1.SecretVolumeSource{SecretName: secret.Name, DefaultMode: new(int32(0o555))}
		for _, path := range slices.Sorted(maps.Keys(tool.Files)) {
			files.Items = append(files.Items, corev1.KeyToPath{Key: store(tool.Files[path]), Path: path})
		}
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: "files", Secret: files})
		c.WorkingDir, c.VolumeMounts = toolFiles, append(c.VolumeMounts, corev1.VolumeMount{Name: "files", MountPath: toolFiles})
	}
	spec.Containers = append(spec.Containers, c)
	return secret
}

// ToolExit is nil unless the load tool beside a collector is known to have exited.
func (n *Namespace) ToolExit(ctx context.Context, collector *Agent) *corev1.ContainerStateTerminated {
	pod, err := n.Client.CoreV1().Pods(n.Name).Get(ctx, collector.Pod, metav1.GetOptions{})
	if err != nil {
		return nil
	}
	return exitOf(pod, toolContainer)
}

// Package observe turns what Kubernetes and the container runtime say about a namespace into each
// pod's timeline. It has a file for each source.
package observe

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes"

	"lastcall/cluster"
	"lastcall/timeline"
)

const listTimeout = time.Minute

// Config says what to observe.
type Config struct {
	Client    kubernetes.Interface
	Namespace string
	// Ignore is a label that marks lastcall's own pods.
	Ignore string
	// Workload selects the pods under test. Others that are behind Service get a timeline too.
	Workload labels.Selector
	Service  *corev1.Service
	Port     intstr.IntOrString
	// Registry says that a pod is Listed by what SeeRegistry is told.
	Registry bool
	// Nodes lists the nodes on which OnNode can run a command.
	Nodes  []string
	OnNode func(ctx context.Context, node string, out io.Writer, command ...string) error

	Now  func() time.Duration
	Emit func(timeline.Record)
}

// Pod is a pod as it was last seen.
type Pod struct {
	timeline.Pod
	Object *corev1.Pod
	// Tested marks the workload's pods, and Backend those and any others behind the Service.
	Tested, Backend bool
	Port            int
	Ready           bool
	// Listed says that the Service has a ready endpoint for it or, with a registry, that it is in that.
	Listed bool
	// UnlistedAt is when the registry last dropped it.
	UnlistedAt time.Duration
	// DeletedAt is when the deletion of a Backend was seen.
	DeletedAt time.Duration
	Setbacks  cluster.Setbacks
}

// Deleted reports whether the pod is on its way out.
func (p Pod) Deleted() bool {
	return p.Object.DeletionTimestamp != nil
}

// Observer watches one namespace.
type Observer struct {
	Config
	// Changed gets a value after a pod or an endpoint has changed.
	Changed chan struct{}

	ctx    context.Context
	cancel context.CancelFunc
	tasks  sync.WaitGroup
	work   *workLogs
	// recognised has each revision's containers whose start has been read.
	recognised sync.Map

	mu         sync.Mutex
	pods       map[types.UID]*pod
	nameUses   map[string]int
	slices     map[string]*discoveryv1.EndpointSlice
	containers map[string]*container
	processes  map[[2]string]bool
	registered registrations
	outage     Outage
	refusal    string
	refusedAt  time.Duration
}

// Start begins to watch, and returns once it has seen all that exists. Close must follow.
func Start(ctx context.Context, config Config) (*Observer, error) {
	o := &Observer{
		Config: config, Changed: make(chan struct{}, 1),
		pods: map[types.UID]*pod{}, nameUses: map[string]int{}, slices: map[string]*discoveryv1.EndpointSlice{},
		containers: map[string]*container{}, processes: map[[2]string]bool{},
	}
	o.ctx, o.cancel = context.WithCancel(context.WithoutCancel(ctx))
	for _, node := range o.Nodes {
		o.tasks.Go(func() { o.followRuntime(node) })
	}
	core, discovery := o.Client.CoreV1().RESTClient(), o.Client.DiscoveryV1().RESTClient()
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	err := watch(ctx, o, timeline.FromPods, core, "pods", "!"+o.Ignore, o.seePod)
	if err == nil {
		err = watch(ctx, o, timeline.FromEvents, core, "events", "", o.seeEvent)
	}
	if err == nil {
		err = watch(ctx, o, timeline.FromEndpoints, discovery, "endpointslices", discoveryv1.LabelServiceName+"="+o.Service.Name, o.seeSlice)
	}
	if err != nil {
		o.stop()
		return nil, err
	}
	o.tasks.Go(o.takePulse)
	return o, nil
}

func (o *Observer) event(event timeline.Event) {
	o.Emit(timeline.Record{Event: &event})
}

func (o *Observer) notify() {
	select {
	case o.Changed <- struct{}{}:
	default:
	}
}

// Pods lists the namespace's pods by name, but for those that have finished for good, such as a Job's.
func (o *Observer) Pods() []Pod {
	o.mu.Lock()
	defer o.mu.Unlock()
	var pods []Pod
	for _, p := range o.pods {
		if p.present() {
			pods = append(pods, p.Pod)
		}
	}
	slices.SortFunc(pods, func(a, b Pod) int { return cmp.Compare(a.Name, b.Name) })
	return pods
}

// Close records the last log lines of the pods that are left, and stops.
func (o *Observer) Close() {
	o.recordLastLogs()
	o.stop()
}

func (o *Observer) stop() {
	o.mu.Lock()
	o.cancel()
	o.mu.Unlock()
	o.tasks.Wait()
}

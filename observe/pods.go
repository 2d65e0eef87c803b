package observe

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"lastcall/manifest"
	"lastcall/timeline"
)

// statusLag bounds how late the kubelet reports a container's start or exit: it looks once a second.
const statusLag = 1500 * time.Millisecond

type pod struct {
	Pod
	createdAt                  time.Duration
	deleted, gone, hasEndpoint bool
}

func (p *pod) present() bool {
	phase := p.Object.Status.Phase
	return !p.gone && phase != corev1.PodSucceeded && phase != corev1.PodFailed
}

// container is one run of a container, by the runtime's ID.
type container struct {
	// pod is nil until the kubelet has reported the ID. The runtime's events wait in early until then.
	pod   *pod
	name  string
	early []timeline.Event
	// ended is set by the kubelet's report, and exited by the runtime's.
	ended, exited bool
}

func (o *Observer) seePod(object *corev1.Pod, gone bool, at time.Duration) {
	defer o.notify()
	p, known := o.pods[object.UID]
	if !known {
		p = o.newPod(object)
		p.createdAt = at
	}
	p.Object, p.gone = object, gone
	o.followWork(p)
	if !p.Backend {
		p.Ready = isReady(object)
		return
	}
	event := func(kind timeline.Kind, value int) {
		o.event(timeline.Event{At: at, Kind: kind, Source: timeline.FromPods, Pod: p.Name, Value: value})
	}
	if ip, node := cmp.Or(object.Status.PodIP, p.IP), object.Spec.NodeName; !known || ip != p.IP || node != p.Node {
		p.IP, p.Node = ip, node
		o.Emit(timeline.Record{Pod: new(p.Pod.Pod)})
		o.matchEntries(at, statusLag)
	}
	if !known {
		event(timeline.Created, 0)
	}
	if !p.deleted && (gone || p.Deleted()) {
		p.deleted, p.DeletedAt = true, at
		event(timeline.Deleted, int(*cmp.Or(object.DeletionGracePeriodSeconds, new(int64))))
		o.followLogs(p.Pod)
	}
	for _, status := range p.statuses() {
		if slices.ContainsFunc(p.Containers, func(c timeline.Container) bool { return c.Name == status.Name }) {
			o.seeContainer(p, status, at)
		}
	}
	if ready := isReady(object); ready != p.Ready {
		if p.Ready = ready; ready {
			event(timeline.Ready, 0)
		} else {
			event(timeline.NotReady, 0)
		}
	}
	if gone {
		event(timeline.Gone, 0)
	}
	if !known {
		o.relist(at)
	}
}

func (o *Observer) newPod(object *corev1.Pod) *pod {
	p := &pod{}
	o.pods[object.UID] = p
	p.Name = object.Name
	if o.nameUses[p.Name]++; o.nameUses[p.Name] > 1 {
		p.Name += fmt.Sprint("~", o.nameUses[p.Name])
	}
	set, service := labels.Set(object.Labels), o.Service.Spec.Selector
	// A Job's pods often carry the labels of the app that they prepare.
	if object.Spec.RestartPolicy == corev1.RestartPolicyAlways {
		p.Tested = o.Workload.Matches(set)
		p.Backend = p.Tested || len(service) > 0 && labels.SelectorFromSet(service).Matches(set)
	}
	p.Containers, p.Port = manifest.Describe(&object.Spec, o.Port), manifest.PortOf(&object.Spec, o.Port)
	p.Grace = time.Duration(*cmp.Or(object.Spec.TerminationGracePeriodSeconds, new(int64))) * time.Second
	var images []string
	for _, c := range p.Containers {
		images = append(images, c.Image)
	}
	p.Revision = cmp.Or(set[appsv1.DefaultDeploymentUniqueLabelKey], set[appsv1.ControllerRevisionHashLabelKey],
		set["rollouts-pod-template-hash"], strings.Join(images, " "))
	return p
}

func (o *Observer) seeContainer(p *pod, status corev1.ContainerStatus, at time.Duration) {
	event := timeline.Event{At: at, Within: statusLag, Source: timeline.FromPods, Pod: p.Name, Container: status.Name}
	ended := func(state *corev1.ContainerStateTerminated, kind timeline.Kind) {
		if state == nil || state.ContainerID == "" {
			return
		}
		if c, _ := o.adopt(state.ContainerID, p, status.Name); !c.ended {
			c.ended = true
			event := event
			event.Kind, event.Value, event.Text = kind, int(state.ExitCode), state.Reason
			o.event(event)
		}
	}
	ended(status.LastTerminationState.Terminated, timeline.Restarted)
	if status.State.Running != nil {
		if _, isNew := o.adopt(status.ContainerID, p, status.Name); isNew {
			event.Kind = timeline.Started
			o.event(event)
		}
	}
	if p.deleted {
		ended(status.State.Terminated, timeline.Exit)
	} else {
		ended(status.State.Terminated, timeline.Restarted)
	}
}

// RunningIDs gives the runtime's IDs of the pod's running containers.
func (p Pod) RunningIDs() (ids []string) {
	for _, status := range p.statuses() {
		if status.State.Running != nil {
			ids = append(ids, path.Base(status.ContainerID))
		}
	}
	return ids
}

// adopt ties an ID such as containerd://0123 to its pod.
func (o *Observer) adopt(statusID string, p *pod, name string) (c *container, isNew bool) {
	id := path.Base(statusID)
	if c = o.container(id); c.pod != nil {
		return c, false
	}
	c.pod, c.name = p, name
	for _, event := range c.early {
		o.runtimeEvent(id, event)
	}
	return c, true
}

func (o *Observer) container(id string) *container {
	if o.containers[id] == nil {
		o.containers[id] = &container{}
	}
	return o.containers[id]
}

func isReady(object *corev1.Pod) bool {
	return slices.ContainsFunc(object.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

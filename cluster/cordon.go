package cluster

import (
	"context"
	"fmt"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// CordonedBy is the annotation that names the namespace of the run that cordoned a node. By it a
// later run lifts the cordon of one that was killed.
const CordonedBy = "lastcall-cordoned-by"

// Cordon keeps new pods off a node in the run's name, or lets them on again.
func (n *Namespace) Cordon(ctx context.Context, node string, on bool) error {
	by := "null"
	if on {
		by = strconv.Quote(n.Name)
	}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%s}},"spec":{"unschedulable":%t}}`, CordonedBy, by, on)
	_, err := n.Client.CoreV1().Nodes().Patch(ctx, node, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

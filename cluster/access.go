package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"lastcall/deploy"
	"lastcall/manifest"
)

// Needs has verbs by resource, which is spelt as in "deployments.apps" and "pods/log". After a space
// may come the name of the one object that they are for.
type Needs map[string][]string

// Add adds verbs for a resource.
func (needs Needs) Add(resource string, verbs ...string) {
	needs[resource] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(needs[resource], verbs))))
}

// AddFor adds verbs for one workload.
func (needs Needs) AddFor(workload manifest.Object, verbs ...string) {
	needs.Add(strings.ToLower(workload.GetKind())+"s.apps "+workload.GetName(), verbs...)
}

// roleNeeds are read from a role that is shipped, so that the two cannot differ.
func roleNeeds(name string) (Needs, error) {
	shipped, err := manifest.Input{Texts: []manifest.Text{{Name: "deploy/rbac.yaml", Content: deploy.RBAC}}}.Read()
	if err != nil {
		return nil, err
	}
	var role rbacv1.ClusterRole
	basic := shipped[slices.IndexFunc(shipped, func(o manifest.Object) bool { return o.Ref() == "clusterrole/"+name })]
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(basic.Object, &role); err != nil {
		return nil, err
	}
	needs := Needs{}
	for _, rule := range role.Rules {
		for _, resource := range rule.Resources {
			needs.Add(schema.GroupResource{Group: rule.APIGroups[0], Resource: resource}.String(), rule.Verbs...)
		}
	}
	return needs, nil
}

func (c *Cluster) checkBasicAccess(ctx context.Context) error {
	if c.options.AttachOnly {
		return c.checkRole(ctx, metav1.NamespaceAll, "lastcall-nodes")
	}
	return c.checkRole(ctx, metav1.NamespaceAll, "lastcall")
}

func (c *Cluster) checkRole(ctx context.Context, namespace, role string) error {
	needs, err := roleNeeds(role)
	if err != nil {
		return err
	}
	return c.checkAccess(ctx, namespace, needs)
}

// CheckAccess refuses a run in the user's cluster whose account cannot apply the adapted objects, or lacks other needs.
func (n *Namespace) CheckAccess(ctx context.Context, objects manifest.Set, needs Needs) error {
	if !n.foreign() {
		return nil
	}
	if n.options.PullLogin != nil {
		if needs.Add("secrets", "create"); n.Attached {
			needs.Add("secrets", "delete")
		}
	}
	for _, object := range objects {
		// Apply skips a kind that the cluster lacks, and leaves a cluster-scoped object that it has.
		mapping, err := n.mapper.RESTMapping(object.GroupVersionKind().GroupKind())
		if err != nil || object.GetNamespace() == "" {
			continue
		}
		resource := mapping.Resource.GroupResource().String()
		needs.Add(resource, "create", "patch")
		if object.Released || len(manifest.Set{object}.Workloads()) > 0 {
			needs.Add(resource, "get")
		}
	}
	return n.checkAccess(ctx, n.Name, needs)
}

// checkAccess names all that is lacking at once.
func (c *Cluster) checkAccess(ctx context.Context, namespace string, needs Needs) error {
	var asked []authorizationv1.ResourceAttributes
	for _, name := range slices.Sorted(maps.Keys(needs)) {
		spelt, object, _ := strings.Cut(name, " ")
		parsed := schema.ParseGroupResource(spelt)
		resource, subresource, _ := strings.Cut(parsed.Resource, "/")
		for _, verb := range needs[name] {
			asked = append(asked, authorizationv1.ResourceAttributes{
				Namespace: namespace, Verb: verb, Group: parsed.Group, Resource: resource, Subresource: subresource, Name: object,
			})
		}
	}
	var group errgroup.Group
	lacking := make([]string, len(asked))
	for i, attributes := range asked {
		if attributes.Resource == "nodes" {
			attributes.Namespace = "" // or a binding in the namespace would seem to grant it
		}
		group.Go(func() error {
			review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &attributes}}
			review, err := c.Client.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
			if err == nil && !review.Status.Allowed {
				resource := strings.TrimSuffix(attributes.Resource+"/"+attributes.Subresource, "/")
				lacking[i] = strings.TrimSpace(attributes.Verb + " " + schema.GroupResource{Group: attributes.Group, Resource: resource}.String() + " " + attributes.Name)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("the cluster does not answer: %w", err)
	}
	if lacking = slices.DeleteFunc(lacking, func(s string) bool { return s == "" }); len(lacking) > 0 {
		return fmt.Errorf("the account of context %s may not %s; lastcall's deploy/rbac.yaml has roles to grant it", c.options.Context, strings.Join(lacking, ", "))
	}
	return nil
}

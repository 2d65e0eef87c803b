package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"lastcall/manifest"
)

// Apply applies adapted objects in order, and returns a sentence for each that it left out. Those of a
// Helm release go through the same checks, and are returned for Helm to apply.
func (n *Namespace) Apply(ctx context.Context, objects manifest.Set) (released manifest.Set, skipped []string, err error) {
	for i, object := range objects {
		why, err := n.apply(ctx, object, objects[:i])
		switch {
		case err != nil:
			return nil, skipped, fmt.Errorf("%s: %s: %w", object.Where(), object.Ref(), err)
		case why != "":
			skipped = append(skipped, fmt.Sprintf("Skipped %s: %s.", object.Ref(), why))
		case object.Released:
			released = append(released, object)
		}
	}
	return released, skipped, nil
}

func (n *Namespace) apply(ctx context.Context, object manifest.Object, before manifest.Set) (skipped string, err error) {
	mapping, err := n.mapping(ctx, object, before)
	if meta.IsNoMatchError(err) {
		if _, otherVersion := n.mapper.RESTMapping(object.GroupVersionKind().GroupKind()); otherVersion == nil {
			return "", fmt.Errorf("this cluster (%s) does not serve %s", n.Version, object.GetAPIVersion())
		}
		return "the cluster does not have its kind", nil
	} else if err != nil {
		return "", err
	}
	content, resource := object.DeepCopy(), n.dynamic.Resource(mapping.Resource)
	var api dynamic.ResourceInterface = resource
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		content.SetNamespace(n.Name)
		api = resource.Namespace(n.Name)
	} else {
		content.SetNamespace("")
		if ours, err := n.claim(ctx, api, object); err != nil || !ours {
			return "the cluster has it already", err
		}
		// So it goes with the namespace, even after a run that was killed. Helm applies the object itself.
		owner := []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: n.Name, UID: n.uid}}
		object.SetOwnerReferences(owner)
		content.SetOwnerReferences(owner)
	}
	if object.Released {
		return "", nil
	}
	if content.GetName() == "" {
		_, err = api.Create(ctx, content, metav1.CreateOptions{FieldManager: manager})
	} else {
		_, err = api.Apply(ctx, content.GetName(), content, metav1.ApplyOptions{FieldManager: manager, Force: true})
	}
	return "", err
}

// mapping finds an object's resource, and waits for it if an earlier object defines it.
func (n *Namespace) mapping(ctx context.Context, object manifest.Object, before manifest.Set) (*meta.RESTMapping, error) {
	kind := object.GroupVersionKind()
	mapping, err := n.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) && slices.ContainsFunc(before, func(o manifest.Object) bool {
		defines, _, _ := unstructured.NestedString(o.Object, "spec", "names", "kind")
		return o.GetKind() == "CustomResourceDefinition" && defines == kind.Kind
	}) {
		err = poll(ctx, 30*time.Second, "its definition", func(context.Context) (_ bool, err error) {
			n.mapper.Reset()
			mapping, err = n.mapper.RESTMapping(kind.GroupKind(), kind.Version)
			return true, err
		})
	}
	return mapping, err
}

// claim reports whether a cluster-scoped object is the run's to write, and if so has Remove delete it.
func (n *Namespace) claim(ctx context.Context, api dynamic.ResourceInterface, object manifest.Object) (bool, error) {
	if n.owned[object.Ref()] {
		return true, nil
	}
	if _, err := api.Get(ctx, object.GetName(), metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return false, err
	}
	if err := n.Permit(object.Ref()); err != nil {
		return false, err
	}
	n.owned[object.Ref()] = true
	n.OnRemove(func(ctx context.Context) error {
		if err := api.Delete(ctx, object.GetName(), metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
			return err
		}
		return nil
	})
	return true, nil
}

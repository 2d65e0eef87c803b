package manifest

import (
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// podIndex finds workloads by the labels of their pods.
type podIndex struct {
	all     []*labelled
	byLabel map[[2]string][]*labelled
}

type labelled struct {
	placed
	labels labels.Set
}

func indexPods(workloads Set) podIndex {
	index := podIndex{byLabel: map[[2]string][]*labelled{}}
	for _, o := range workloads {
		w := &labelled{placedOf(o), o.podLabels()}
		index.all = append(index.all, w)
		for key, value := range w.labels {
			label := [2]string{key, value}
			index.byLabel[label] = append(index.byLabel[label], w)
		}
	}
	return index
}

// matching tries only the workloads that have the rarest of the labels which the selector needs.
func (index podIndex) matching(selector labels.Selector, inScope func(placed) bool) (found Set) {
	candidates := index.all
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if r.Operator() != selection.Equals {
			continue
		}
		if having := index.byLabel[[2]string{r.Key(), r.ValuesUnsorted()[0]}]; len(having) < len(candidates) {
			candidates = having
		}
	}
	for _, w := range candidates {
		if inScope(w.placed) && selector.Matches(w.labels) {
			found = append(found, w.Object)
		}
	}
	return found
}

func (index podIndex) behind(service Object, inScope func(placed) bool) Set {
	if selector := serviceSelector(service); len(selector) > 0 {
		return index.matching(labels.SelectorFromValidatedSet(selector), inScope)
	}
	return nil
}

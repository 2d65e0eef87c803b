package scenarios

import (
	"strings"
	"testing"
)

func TestAttachRulesOut(t *testing.T) {
	for want, s := range map[string]Scenario{
		"NAMESPACE/NAME":     {Attach: "orders"},
		"such as":            {Attach: "shop/../orders/x"},
		"not both":           {Attach: "shop/orders", Manifests: []string{"a.yaml"}},
		"leave out":          {Attach: "shop/orders", Selector: "a=b"},
		"could not put back": {Attach: "shop/sts/orders", Steps: []Step{{Kind: Upgrade, Manifests: []string{"a.yaml"}}}},
	} {
		if err := s.Complete(Flags{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	s := Scenario{Attach: "a/b"}
	err := s.Complete(Flags{Attach: "shop/deployment/orders"})
	if namespace, workload := s.Attached(); err != nil || namespace != "shop" || workload != "deployment/orders" {
		t.Errorf("got %s and %s: %v", namespace, workload, err)
	}
}

package main

import (
	"slices"
	"testing"

	"lastcall/drill"
)

func TestGraverNeverHidesBehindAPass(t *testing.T) {
	order := []int{exitPass, exitInconclusive, exitError, exitFail}
	for i, a := range order {
		for j, b := range order {
			if got := graver(a, b); got != order[max(i, j)] {
				t.Errorf("graver(%d, %d) = %d", a, b, got)
			}
		}
	}
}

func TestFoldersStayInsideAndApart(t *testing.T) {
	var plans []*drill.Plan
	for _, name := range []string{"orders", "Orders", "..", "../up", "a b", "a/b", "Index.html"} {
		plans = append(plans, &drill.Plan{Name: name})
	}
	want := []string{"orders", "Orders_", "-", "--up", "a-b", "a-b_", "Index.html_"}
	if got := folders(plans); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

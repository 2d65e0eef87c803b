package observe

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func TestAnEarlierRefusalIsNotThisSteps(t *testing.T) {
	o := &Observer{}
	o.seeEvent(&corev1.Event{Reason: "FailedCreate", Message: "exceeded quota"}, false, time.Minute)
	if during, after := o.Refusal(time.Second), o.Refusal(time.Hour); during != "exceeded quota" || after != "" {
		t.Errorf("got %q in its step, and %q in a later one", during, after)
	}
}

package drill

import (
	"errors"
	"fmt"
	"time"

	"lastcall/cluster"
	"lastcall/observe"
)

// clusterSteady does not hold while the API server is away, nor until the cluster has caught up.
// What is seen of the pods meanwhile is stale, so no wait may end and no step begin on it.
func (d *Drill) clusterSteady() (bool, error) {
	outage := d.observer.LastOutage()
	if outage.To-outage.From > cluster.APIPatience {
		return false, fmt.Errorf("the cluster's API server has not answered for %s", cluster.APIPatience)
	}
	if d.now() >= outage.RecoveredAt() {
		return true, nil
	}
	if outage.From != d.saidOutage {
		d.saidOutage = outage.From
		d.say("The cluster's API server stopped answering: waiting for it, and for routes to catch up")
	}
	return false, nil
}

// excuseOutage keeps a service from being called unhealthy for what the cluster may have done to it.
func (d *Drill) excuseOutage(err error) error {
	why, isUnhealthy := errors.AsType[unhealthy](err)
	if !isUnhealthy || d.observer == nil {
		return err
	}
	if outage := d.observer.LastOutage(); outage != (observe.Outage{}) {
		return fmt.Errorf("the cluster's API server was away for %s during the deploy, which may be why %s",
			(outage.To - outage.From).Round(time.Second), string(why))
	}
	return err
}

package timeline

// A registry lists a pod from Registered until Deregistered. That includes marking it down, disabled or unhealthy.
const (
	Registered   Kind = "registered"
	Deregistered Kind = "deregistered"
)

// FromRegistry is the sender's watch on the registry.
const FromRegistry Source = "registry watch"

// Registry is where the load found the pods. Setup.RoutingLag is then the callers' cache time.
type Registry struct {
	Kind    string `json:"kind"`
	Service string `json:"service"`
}

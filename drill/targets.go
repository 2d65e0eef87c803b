package drill

import "lastcall/diagnose"

// sayTargets reassures whoever has given a file that names their production hosts.
func (d *Drill) sayTargets() {
	for _, class := range d.plan.Classes {
		if class.InTurn {
			d.say("Using only the paths and queries of the %s of class %s: no host in the file is dialled",
				diagnose.Counted(len(class.Chain), "target"), class.Name)
		}
	}
}

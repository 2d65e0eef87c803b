// Package deploy holds what an administrator applies to a cluster for lastcall.
package deploy

import _ "embed"

// RBAC is an account with the least permissions. Its ClusterRole lastcall has those that every run needs.
//
//go:embed rbac.yaml
var RBAC string

// Package lastcall holds the files at the root of the repository that the program embeds.
package lastcall

import _ "embed"

// KindConfig is kind-config.yaml.
//
//go:embed kind-config.yaml
var KindConfig string

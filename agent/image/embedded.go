//go:build embedagent

package image

import "embed"

//go:embed embedded
var files embed.FS

func init() { embedded = files }

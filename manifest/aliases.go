package manifest

import (
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
)

// countAliasBytes returns the number of bytes that expanding the aliases of a YAML document adds to
// it, or a number above MaxBytes if it is more than that. The parser limits only the number of
// aliased nodes, and not their size.
func countAliasBytes(text string) int {
	var root yamlv3.Node
	if !strings.Contains(text, "&") || !strings.Contains(text, "*") || yamlv3.Unmarshal([]byte(text), &root) != nil {
		return 0
	}
	aliasBytes, anchorSizes := 0, map[*yamlv3.Node]int{}
	var measureNode func(*yamlv3.Node) int
	measureNode = func(node *yamlv3.Node) int {
		// An anchor precedes its aliases. One that contains itself has size 0 here, and the parser rejects it.
		if node.Kind == yamlv3.AliasNode {
			aliasBytes = min(aliasBytes+anchorSizes[node.Alias], MaxBytes+1)
			return anchorSizes[node.Alias]
		}
		size := len(node.Value) + 1
		for _, child := range node.Content {
			size = min(size+measureNode(child), MaxBytes+1)
		}
		if node.Anchor != "" {
			anchorSizes[node] = size
		}
		return size
	}
	measureNode(&root)
	return aliasBytes
}

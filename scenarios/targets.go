package scenarios

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	vegeta "github.com/tsenart/vegeta/v12/lib"
)

// target is a request of a vegeta targets file.
type target struct {
	vegeta.Target
	line     int
	bodyFile string
}

var (
	requestLine = regexp.MustCompile(`^[A-Z]+\s`)
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// No error shows a line of the file, as vegeta's own do: it may hold a credential.
var (
	errHTTPTarget = errors.New("expected METHOD URL, then any lines of Name: value, then @FILE if there is a body")
	errJSONTarget = errors.New(`expected one object on a line, as in {"method": "POST", "url": "http://orders/", "header": {"Name": ["value"]}, "body": "BASE64"}`)
)

// parseTargets reads either of vegeta's formats. An error comes with its line.
//
// Vegeta is given one target at a time. On a whole file, it takes a request that follows a comment
// or a header for one more header, and drops a last line of JSON that has no line break.
func parseTargets(text string) (targets []target, line int, err error) {
	var blocks [][]byte
	open := false
	for raw := range strings.Lines(lineEnds.Replace(text)) {
		line++
		switch words := strings.TrimSpace(raw); {
		case words == "":
			open = false
		case words[0] == '#':
		case open && words[0] == '@':
			targets[len(targets)-1].bodyFile, open = strings.TrimSpace(words[1:]), false
			if words == "@" {
				return nil, line, errHTTPTarget
			}
		case len(words) > maxTargetLine && words[0] != '{':
			return nil, line, fmt.Errorf("a line may be %d KiB at most", maxTargetLine>>10)
		case open && !requestLine.MatchString(words):
			blocks[len(blocks)-1] = append(blocks[len(blocks)-1], words+"\n"...)
		case len(targets) == maxTargets:
			return nil, line, fmt.Errorf("a targets file may hold %d requests at most", maxTargets)
		default:
			if open = words[0] != '{'; open {
				words = strings.Join(strings.Fields(words), " ")
			}
			targets, blocks = append(targets, target{line: line}), append(blocks, []byte(words+"\n"))
		}
	}
	for i, block := range blocks {
		if err := parseTarget(block, &targets[i].Target); err != nil {
			return nil, targets[i].line, err
		}
	}
	if len(targets) == 0 {
		return nil, 1, errors.New("the file holds no request")
	}
	return targets, 0, nil
}

func parseTarget(block []byte, t *vegeta.Target) error {
	if block[0] != '{' && block[0] != '[' {
		if vegeta.NewHTTPTargeter(bytes.NewReader(block), nil, nil)(t) != nil {
			return errHTTPTarget
		}
		return nil
	}
	var given map[string]json.RawMessage
	if json.Unmarshal(block, &given) != nil || vegeta.NewJSONTargeter(bytes.NewReader(block), nil, nil)(t) != nil {
		return errJSONTarget
	}
	// Vegeta skips a key that it does not know, so that "headers" would send none.
	for name := range given {
		if name != "method" && name != "url" && name != "header" && name != "body" {
			return unknown("key", name, []string{"method", "url", "header", "body"})
		}
	}
	return nil
}

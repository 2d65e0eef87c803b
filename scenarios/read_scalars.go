package scenarios

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Each reader of a scalar returns the zero value for a key that was not given, or was refused.

// scalar says whether v is given as a single value.
func (r *reader) scalar(v value) bool {
	switch {
	case !v.given():
	case v.null():
		r.fail(v, "needs a value")
	case v.Kind != yaml.ScalarNode:
		r.fail(v, "expected a single value: quote text that starts with { or [")
	case !strings.HasPrefix(v.Tag, "!!") || v.Tag == "!!binary":
		r.fail(v, "YAML tags are not read: quote text that starts with !")
	default:
		return true
	}
	return false
}

// text returns a scalar as it was written, so that 1.10 and 007 stay as they are.
func (r *reader) text(v value) string {
	if !r.scalar(v) {
		return ""
	}
	return v.Value
}

// parsed reads a scalar with parse, without the spaces around it.
func parsed[T any](r *reader, v value, parse func(string) (T, error)) (result T) {
	if r.scalar(v) {
		if got, err := parse(strings.TrimSpace(v.Value)); r.check(v, err) {
			return got
		}
	}
	return result
}

var wordText = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:/@-]*$`)

// word reads the name of something in the cluster, or of an image.
func (r *reader) word(v value) string {
	return parsed(r, v, func(text string) (string, error) {
		if !wordText.MatchString(text) {
			return "", fmt.Errorf("%.80q is not a name: use letters, digits and . _ : / @ -", text)
		}
		return text, nil
	})
}

func (r *reader) boolean(v value) bool {
	return parsed(r, v, func(text string) (bool, error) {
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			return true, nil
		case "false", "no", "off":
			return false, nil
		}
		return false, fmt.Errorf("expected true or false, not %.40q", text)
	})
}

func (r *reader) integer(v value, least, most int) int {
	return parsed(r, v, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("expected a whole number from %d to %d, not %.40q", least, most, text)
		}
		return n, nil
	})
}

// number reads a number, which its unit may follow.
func (r *reader) number(v value, unit string, least, most float64) float64 {
	return parsed(r, v, func(text string) (float64, error) { return parseNumber(text, unit, least, most) })
}

func (r *reader) duration(v value) time.Duration { return parsed(r, v, ParseDuration) }

// timeLimit reads a duration where zero would be taken for the default.
func (r *reader) timeLimit(v value) time.Duration {
	return parsed(r, v, func(text string) (time.Duration, error) {
		d, err := ParseDuration(text)
		if err == nil && d == 0 {
			err = errors.New("must be more than zero")
		}
		return d, err
	})
}

func (r *reader) byteRate(v value) int64 {
	return parsed(r, v, func(text string) (int64, error) { return parseSize(strings.TrimSuffix(text, "/s")) })
}

// pattern reads a regular expression.
func (r *reader) pattern(v value) string {
	text := r.text(v)
	_, err := regexp.Compile(text)
	r.check(v, err)
	return text
}

// path reads the path of an existing file or folder, relative to the scenario's folder.
func (r *reader) path(v value) string {
	return parsed(r, v, func(path string) (string, error) {
		if path == "" {
			return "", errors.New("needs a path")
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(r.file), path)
		}
		_, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%s does not exist: paths start from the scenario's folder", path)
		}
		return path, err
	})
}

// each reads every item of a list.
func each[T any](items []value, read func(value) T) (results []T) {
	for _, item := range items {
		results = append(results, read(item))
	}
	return results
}

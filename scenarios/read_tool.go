package scenarios

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	resultFormats = []ResultFormat{K6, Vegeta}
	variableName  = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// ownVariables lets ours be written as the user's are.
	ownVariables = strings.NewReplacer("${"+URLVariable+"}", "$("+URLVariable+")", "${"+ResultsVariable+"}", "$("+ResultsVariable+")")
)

func (r *reader) tool(v value, classes []Class) *Tool {
	if !v.given() {
		return nil
	}
	f := r.fields(v, toolKeys)
	if !f["format"].given() || !f["image"].given() {
		r.fail(v, "needs a format and an image, as in {format: k6, image: grafana/k6}")
	}
	t := &Tool{
		Format:  parsed(r, f["format"], func(text string) (ResultFormat, error) { return choose("format", text, resultFormats) }),
		Image:   r.word(f["image"]),
		Command: r.toolWords(f["command"]),
		Args:    r.toolWords(f["args"]),
		Budget:  r.budget(f["budget"]),
		Status:  r.statuses(r.fields(f["expect"], expectKeys.only("status"))["status"], parseHTTPStatus),
	}
	t.Name = cmp.Or(parsed(r, f["name"], parseName), string(t.Format))
	if slices.Contains([]string{shortName, longName, "probe"}, t.Name) || slices.ContainsFunc(classes, func(c Class) bool { return c.Name == t.Name }) {
		r.fail(v, "%q names a class of request: give the tool another name", t.Name)
	}
	r.toolEnv(f["env"], t)
	room := maxToolBytes
	for name, text := range t.Env {
		room -= len(name) + len(text)
	}
	if room < 0 {
		r.check(f["env"], errToolTooLarge)
	}
	for _, item := range r.list(f["files"]) {
		if path := r.path(item); path != "" && !r.check(item, t.addFiles(path, filepath.Dir(r.file), &room)) {
			break
		}
	}
	return t
}

// toolWords reads a command in which $(NAME) is left for Kubernetes to fill in, and so needs no shell.
func (r *reader) toolWords(v value) (words []string) {
	if !v.given() {
		return nil
	}
	const standIn = "\x00"
	hiding := *v.Node
	hiding.Value = strings.ReplaceAll(ownVariables.Replace(v.Value), "$(", standIn)
	for _, word := range r.command(value{&hiding, v.key}) {
		words = append(words, ownVariables.Replace(strings.ReplaceAll(word, standIn, "$(")))
	}
	return words
}

func (r *reader) toolEnv(v value, t *Tool) {
	for _, e := range r.entries(v) {
		switch name := e.name.Value; {
		case !variableName.MatchString(name):
			r.fail(e.name, "expected NAME: value, with letters, digits and _ in the name")
		case name == URLVariable || name == ResultsVariable:
			r.fail(e.name, "lastcall sets %s itself: remove it", name)
		default:
			if t.Env == nil {
				t.Env = map[string]string{}
			}
			t.Env[name] = r.expand(e.value, ownVariables.Replace(r.text(e.value)), &t.FromEnv)
		}
	}
}

var errToolTooLarge = fmt.Errorf("a tool's files and variables may be %d files and %d KiB together: put more in its image", maxToolFiles, maxToolBytes>>10)

// addFiles keeps the path that a file or folder has from dir or, if it is outside, its last name.
func (t *Tool) addFiles(root, dir string, room *int) error {
	place, err := filepath.Rel(dir, root)
	if err != nil || !filepath.IsLocal(place) {
		place = filepath.Base(root)
	}
	// WalkDir does not follow a root that is a link.
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if hidden := err == nil && path != root && strings.HasPrefix(entry.Name(), "."); hidden && entry.IsDir() {
			return fs.SkipDir
		} else if err != nil || hidden || entry.IsDir() {
			return err
		}
		below, _ := filepath.Rel(root, path)
		return t.addFile(path, filepath.ToSlash(filepath.Join(place, below)), room)
	})
}

func (t *Tool) addFile(path, name string, room *int) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return cmp.Or(err, fmt.Errorf("%s is not a plain file", path))
	}
	if _, taken := t.Files[name]; taken || strings.HasPrefix(name, "..") {
		return fmt.Errorf("%s cannot become %s in the tool's folder: list each file once, from inside the scenario's folder", path, name)
	}
	data, err := readUpTo(path, int64(max(0, *room))+1)
	if *room -= len(data); err != nil || *room < 0 || len(t.Files) == maxToolFiles {
		return cmp.Or(err, errToolTooLarge)
	}
	if t.Files == nil {
		t.Files = map[string][]byte{}
	}
	t.Files[name] = data
	return nil
}

package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the most that one call of Read accepts, over all its inputs.
const MaxBytes = 16 << 20

const (
	renderHelm      = "pass the chart's folder with --chart"
	renderKustomize = "pass its folder with -k"
)

var errTooLarge = fmt.Errorf("the manifests pass the limit of %d MiB here; give only those of the service under test", MaxBytes>>20)

var (
	extensions     = []string{".yaml", ".yml", ".json"}
	kustomizations = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
	skippedFolders = []string{"lastcall-out", "node_modules"}
	apiVersionKey  = regexp.MustCompile(`apiVersion["']?\s*:|(?m)^kind\s*:`)
	lineEnds       = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Input is where manifests come from.
type Input struct {
	// Paths are files, directories and, as "-", Stdin.
	Paths []string
	Stdin io.Reader
	// Kustomize lists directories that hold a kustomization.
	Kustomize []string
	Texts     []Text
}

// Text is manifests that another program has rendered.
type Text struct {
	Name, Content string
	// Released is passed on to the objects.
	Released bool
}

// Read reports all errors at once.
func (in Input) Read() (Set, error) {
	return (&reader{}).all(in)
}

// Survey is Read for manifests that will not be applied. It leaves unknown fields to Object.Strays,
// and lets objects in different namespaces share a name.
func (in Input) Survey() (Set, error) {
	return (&reader{survey: true}).all(in)
}

func (r *reader) all(in Input) (Set, error) {
	names := slices.Concat(in.Paths, in.Kustomize)
	r.seen = map[string]bool{}
	for _, path := range in.Paths {
		if path == "-" && in.Stdin != nil {
			r.stream(unparsed{name: "stdin"}, in.Stdin)
		} else if isDirectory(path) {
			r.directory(path)
		} else {
			r.file(path, false)
		}
	}
	for _, dir := range in.Kustomize {
		r.kustomization(dir)
	}
	for _, text := range in.Texts {
		r.stream(unparsed{name: text.Name, released: text.Released}, strings.NewReader(text.Content))
		names = append(names, text.Name)
	}
	if len(names) == 0 {
		return nil, errors.New("no manifests: name a file or a directory with -f, a kustomization with -k, or a chart with --chart")
	}
	// Nothing is parsed until all is known to be within the limit.
	if r.bytes > MaxBytes {
		return nil, errors.Join(r.errs...)
	}
	for _, text := range r.texts {
		r.parse(text)
	}
	r.errs = append(r.errs, r.duplicates()...)
	if len(r.errs) > 0 {
		return nil, errors.Join(r.errs...)
	}
	if len(r.set) == 0 {
		return nil, fmt.Errorf("no Kubernetes objects in %s", strings.Join(names, ", "))
	}
	return r.set, nil
}

type reader struct {
	survey bool
	seen   map[string]bool
	texts  []unparsed
	bytes  int
	set    Set
	errs   []error
}

type unparsed struct {
	name, content string
	released      bool
	// found marks a file that was found in a directory, and not named by the user. It need not be a manifest.
	found bool
}

func (r *reader) fail(name string, err error) {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	r.errs = append(r.errs, fmt.Errorf("%s: %w", name, err))
}

// markVisited records path, with symbolic links resolved, and reports whether this is its first visit.
func (r *reader) markVisited(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	isFirstVisit := !r.seen[path]
	r.seen[path] = true
	return isFirstVisit
}

// isDirectory follows symbolic links.
func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// directory reads dir once, however many links lead to it, which also ends a cycle of links.
func (r *reader) directory(dir string) {
	if !r.markVisited(dir) {
		return
	}
	entries, err := os.ReadDir(dir)
	if err == nil {
		err = needsRendering(entries)
	}
	if err != nil {
		r.fail(dir, err)
		return
	}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case strings.HasPrefix(name, "."), slices.Contains(skippedFolders, name):
		case isDirectory(filepath.Join(dir, name)):
			r.directory(filepath.Join(dir, name))
		case slices.Contains(extensions, strings.ToLower(filepath.Ext(name))):
			r.file(filepath.Join(dir, name), true)
		}
	}
}

func needsRendering(entries []fs.DirEntry) error {
	for _, entry := range entries {
		if entry.Name() == "Chart.yaml" {
			return errors.New("this is a Helm chart; " + renderHelm)
		}
		if slices.Contains(kustomizations, entry.Name()) {
			return errors.New("this is a kustomization; " + renderKustomize)
		}
	}
	return nil
}

// file reads a file once, however often it is named.
func (r *reader) file(path string, found bool) {
	if !r.markVisited(path) {
		return
	}
	f, err := os.Open(path)
	if err != nil {
		r.fail(path, err)
		return
	}
	defer f.Close()
	r.stream(unparsed{name: path, found: found}, f)
}

// stream fills in a text's content, and keeps it to be parsed.
func (r *reader) stream(text unparsed, in io.Reader) {
	if r.bytes > MaxBytes {
		return
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		r.fail(text.name, err)
		return
	}
	if text.found && !apiVersionKey.Match(data) {
		return
	}
	if r.bytes += len(data); r.bytes > MaxBytes {
		r.fail(text.name, errTooLarge)
		return
	}
	text.content = lineEnds.Replace(string(data))
	r.texts = append(r.texts, text)
}

func (r *reader) parse(text unparsed) {
	if line := firstNonText(text.content); line > 0 {
		r.errs = append(r.errs, fmt.Errorf("%s:%d: this is not UTF-8 text; save the file as UTF-8", text.name, line))
		return
	}
	for _, doc := range split(text.name, text.content) {
		aliasBytes := countAliasBytes(doc.text)
		if r.bytes+aliasBytes > MaxBytes {
			r.errs = append(r.errs, doc.errorf(doc.line, "the aliases of this document expand to too much: the limit for all manifests is %d MiB", MaxBytes>>20))
			continue
		}
		r.bytes += aliasBytes
		doc.keepStrays = r.survey
		set, errs := doc.objects(text.found)
		for i := range set {
			set[i].Released = text.released
		}
		r.set, r.errs = append(r.set, set...), append(r.errs, errs...)
	}
}

func firstNonText(text string) int {
	number := 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return number
		}
	}
	return 0
}

// duplicates ignores namespaces, except in a survey, because a run has only one.
func (r *reader) duplicates() []error {
	var errs []error
	first := map[[3]string]Object{}
	for _, o := range r.set {
		// A hook may stand in for an object of the release until that is installed.
		if o.Released && len(o.hookEvents()) > 0 {
			continue
		}
		key := [3]string{o.groupKind(), o.GetName()}
		if r.survey {
			key[2] = o.GetNamespace()
		}
		switch other, ok := first[key]; {
		case !ok:
			first[key] = o
		case other.GetNamespace() == o.GetNamespace():
			errs = append(errs, o.errorf("is already defined at %s; keep one of them", other.Where()))
		default:
			errs = append(errs, o.errorf("is already defined at %s, in another namespace; a run has one namespace, so keep one of them", other.Where()))
		}
	}
	return errs
}

package manifest

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"lastcall/secret"
)

// Secrets returns the values that must not be written anywhere, sorted and each once.
func (s Set) Secrets() []string {
	var found harvest
	for _, o := range s {
		switch {
		case o.is("Secret"):
			found.fromSecret(o)
		case o.is("ConfigMap"):
			for key, value := range at[fields](o.Object, "data") {
				found.fromPair(key, value)
			}
		default:
			walk(o.Object["spec"], found.fromSpec)
		}
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), secret.Slight)
}

type harvest []string

func (h *harvest) fromSecret(o Object) {
	for _, value := range at[fields](o.Object, "data") {
		encoded := text(value)
		*h = append(*h, encoded)
		if plain, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			*h = append(*h, string(plain))
			h.fromText(string(plain))
		}
	}
	for _, value := range at[fields](o.Object, "stringData") {
		plain := text(value)
		*h = append(*h, plain, base64.StdEncoding.EncodeToString([]byte(plain)))
		h.fromText(plain)
	}
}

// fromSpec takes from a variable or a probe's header, and from a container's or a hook's command.
func (h *harvest) fromSpec(m fields) {
	h.fromPair(at[string](m, "name"), m["value"])
	flag := ""
	for _, item := range slices.Concat(at[[]any](m, "command"), at[[]any](m, "args")) {
		arg := text(item)
		if !strings.HasPrefix(arg, "-") {
			h.fromPair(flag, arg)
			flag = ""
		} else if name, value, joined := strings.Cut(arg, "="); joined {
			h.fromPair(name, value)
			flag = ""
		} else {
			flag = arg
		}
	}
}

func (h *harvest) fromPair(name string, value any) {
	if secret.Looks(name) {
		*h = append(*h, text(value))
	}
	h.fromText(text(value))
}

func (h *harvest) fromText(text string) {
	for _, value := range secret.Find(text) {
		*h = append(*h, value)
		if plain, err := url.PathUnescape(value); err == nil {
			*h = append(*h, plain)
		}
	}
}

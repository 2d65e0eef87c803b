package scenarios

import (
	"slices"
	"strings"

	"lastcall/secret"
	"lastcall/timeline"
)

// ResultFormat is how a load tool writes its results.
type ResultFormat string

// The formats. Vegeta is any of that tool's three encodings, and K6 is what its --out json writes.
const (
	Vegeta ResultFormat = "vegeta"
	K6     ResultFormat = "k6"
)

// The variables that tell a Tool where to send its requests, and where to write its results.
const (
	URLVariable     = "LASTCALL_URL"
	ResultsVariable = "LASTCALL_RESULTS"
)

// Tool is the user's own load tool, which runs as a container.
type Tool struct {
	// Name is that of the class which its results make.
	Name   string
	Format ResultFormat
	Image  string
	// Command and Args are as in a pod.
	Command, Args []string
	Env           map[string]string
	// Files has the contents of its working folder, by slash-separated path.
	Files map[string][]byte
	// Status lists good statuses. Empty leaves that to the tool.
	Status []int
	Budget timeline.Budget
	// FromEnv holds the values that ${NAME} put into Env, so that output can leave them out.
	FromEnv []string
}

// Describe returns the class that the tool's results make.
func (t *Tool) Describe() timeline.Class {
	return timeline.Class{
		Name: t.Name, Protocol: string(HTTP1), Imported: true, Budget: t.Budget,
		Links: []timeline.Link{{Label: "a request by " + string(t.Format)}},
	}
}

// secrets lists what the tool might print of its variables, arguments and files.
func (t *Tool) secrets() []string {
	if t == nil {
		return nil
	}
	secrets := slices.Concat(t.FromEnv, secret.Find(strings.Join(slices.Concat(t.Command, t.Args), "\n")))
	for name, text := range t.Env {
		secrets = slices.Concat(secrets, headerSecrets(name, text), secret.Find(text))
	}
	for _, data := range t.Files {
		secrets = append(secrets, secret.Find(string(data))...)
	}
	return secrets
}

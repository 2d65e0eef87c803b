package scenarios

import (
	"net/http"
	"slices"
	"strings"

	"lastcall/timeline"
)

// hidden stands for a secret in a label.
const hidden = "***"

var idempotentMethods = []string{
	http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, http.MethodPut, http.MethodDelete,
}

// Describe returns the class as the recording holds it, with no header, body or secret.
func (c Class) Describe() timeline.Class {
	described := timeline.Class{Name: c.Name, Protocol: string(c.Protocol), Long: c.Long, Stream: c.Stream, InTurn: c.InTurn, Budget: c.Budget}
	for _, request := range c.Chain {
		request = request.withDefaults(c.Protocol)
		described.Links = append(described.Links, timeline.Link{Label: c.label(request), Idempotent: c.idempotent(request)})
	}
	return described
}

func (c Class) label(request Request) string {
	path := request.Path
	for _, secret := range tidySecrets(slices.Clone(c.FromEnv)) {
		path = strings.ReplaceAll(path, secret, hidden)
	}
	if route, query, ok := strings.Cut(path, "?"); ok {
		parameters := strings.Split(query, "&")
		for i, parameter := range parameters {
			if secret := querySecret(parameter); secret != "" {
				parameters[i] = strings.TrimSuffix(parameter, secret) + hidden
			}
		}
		path = route + "?" + strings.Join(parameters, "&")
	}
	if c.Protocol == GRPC {
		return "gRPC " + path
	}
	return request.Method + " " + path
}

func (c Class) idempotent(request Request) bool {
	for name := range request.Headers {
		if strings.EqualFold(name, "Idempotency-Key") || strings.EqualFold(name, "X-Idempotency-Key") {
			return true
		}
	}
	if c.Protocol == GRPC {
		return c.Stream || request.Path == HealthCheck
	}
	return c.Stream || slices.Contains(idempotentMethods, request.Method)
}

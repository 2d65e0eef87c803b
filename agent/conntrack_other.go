//go:build !linux

package agent

import (
	"context"
	"errors"
)

func watch(context.Context, Watch, func(), func()) error {
	return errors.New("connection tracking needs Linux")
}

//go:build !linux

package agent

import "errors"

func interruptPod() error { return errors.ErrUnsupported }

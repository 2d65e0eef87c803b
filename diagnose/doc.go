// Package diagnose judges a recording. It is a pure function of it, and has a file for each cause.
//
// For a pod that is stopped, D is its deletion, T its stop signal, X its exit and G its deadline.
package diagnose

// Package plan finds out what a run would change, and holds a later run to that.
package plan

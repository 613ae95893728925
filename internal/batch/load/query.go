package load

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// A Query is a question to the go command. Its functions wait for their part of the answer.
type Query struct {
	Env     func() (Env, error)
	Listing func() (Listing, error)

	cfg Config
}

// A Listing is what go list printed. Two equal ones give equal graphs.
type Listing struct{ Packages, Messages string }

// Ask starts the go command.
func Ask(ctx context.Context, cfg Config) *Query {
	q := &Query{cfg: cfg, Env: sync.OnceValues(func() (Env, error) { return ReadEnv(ctx, cfg) })}
	q.Listing = sync.OnceValues(func() (Listing, error) { return q.goList(ctx) })
	go q.Env()
	go q.Listing()
	return q
}

func (q *Query) goList(ctx context.Context) (Listing, error) {
	// With a profile, go would list a copy of every dependency of that command.
	args := append([]string{"list", "-e", "-deps", "-pgo=off", "-json=" + listedFields}, q.cfg.BuildFlags()...)
	if q.cfg.Tests {
		args = append(args, "-test")
	}
	if len(q.cfg.Overlay) > 0 {
		// The flag replaces the one in GOFLAGS, so it must hold both overlays.
		env, err := q.Env()
		if err != nil {
			return Listing{}, err
		}
		flag, remove, err := OverlayFlag(q.cfg, env)
		if err != nil {
			return Listing{}, err
		}
		defer remove()
		args = append(args, flag)
	}
	out, messages, err := runGo(ctx, q.cfg, slices.Concat(args, []string{"--"}, q.cfg.Patterns)...)
	_, envErr := q.Env()
	return Listing{string(out), messages}, cmp.Or(err, envErr)
}

package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// A Progress shows one line of status, once a task has taken long enough to
// need it. A nil *Progress shows nothing.
type Progress struct {
	out   io.Writer
	timer *time.Timer

	mu           sync.Mutex
	status       string
	due, stopped bool
	width        int // of what is on the screen
}

// StartProgress returns a Progress that first shows after delay.
func StartProgress(out io.Writer, delay time.Duration) *Progress {
	p := &Progress{out: out}
	p.timer = time.AfterFunc(delay, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.due = true
		p.draw()
	})
	return p
}

// Set replaces the status, which must be short and ASCII.
func (p *Progress) Set(format string, args ...any) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = fmt.Sprintf(format, args...)
	p.draw()
}

func (p *Progress) draw() {
	if p.due && !p.stopped {
		p.width = max(p.width, len(p.status))
		fmt.Fprintf(p.out, "\r%-*s", p.width, p.status)
	}
}

// Stop erases the line.
func (p *Progress) Stop() {
	if p == nil {
		return
	}
	p.timer.Stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 && !p.stopped {
		fmt.Fprintf(p.out, "\r%s\r", strings.Repeat(" ", p.width))
	}
	p.stopped = true
}

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// A subject is a command to measure.
type subject struct {
	name, dir string
	args      []string
	env       []string
	prepare   func() error // if set, called before each run and not timed
	exit      int          // the status that shows that it did its work
}

// A cost is what a command and its children used.
type cost struct {
	wall, cpu      float64 // seconds
	peak           float64 // MiB resident in the largest process
	stdout, stderr string
}

// maxKept bounds the output that is kept, since what this process holds counts towards the peak of its children.
const maxKept = 4 << 20

// measure runs the subjects in turn, so that a change in load affects all
// alike, and prints their medians. The first round only warms the caches.
func (b *bench) measure(subjects ...subject) ([]cost, error) {
	samples := make([][]cost, len(subjects))
	for range 1 + b.runs {
		for i, s := range subjects {
			c, err := b.once(s)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.name, err)
			}
			if len(samples[i]) != 1 || len(c.stdout) > maxKept {
				c.stdout = ""
			}
			samples[i] = append(samples[i], c)
		}
	}
	var medians []cost
	for i, s := range subjects {
		runs := samples[i][1:]
		c := cost{
			wall:   median(runs, func(c cost) float64 { return c.wall }),
			cpu:    median(runs, func(c cost) float64 { return c.cpu }),
			peak:   median(runs, func(c cost) float64 { return c.peak }),
			stdout: runs[0].stdout,
			stderr: runs[0].stderr,
		}
		fmt.Printf("  %-34s %7.2f s  %7.2f s CPU  %5.0f MiB\n", s.name, c.wall, c.cpu, c.peak)
		medians = append(medians, c)
	}
	return medians, nil
}

func (b *bench) once(s subject) (cost, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(s.args[0], s.args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), s.env...)
	if s.prepare != nil {
		if err := s.prepare(); err != nil {
			return cost{}, err
		}
	}
	if err := forgetPeak(); err != nil {
		return cost{}, err
	}
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	state := cmd.ProcessState
	if state.ExitCode() != s.exit || s.exit == 1 && stdout.Len() == 0 && !strings.Contains(stderr.String(), "with this diff") {
		return cost{}, fmt.Errorf("want exit code %d, and findings with 1; got %v (%v)\n%.2000s", s.exit, state, err, &stderr)
	}
	peak, err := peakMemory(state)
	return cost{wall.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(peak) / (1 << 20), stdout.String(), stderr.String()}, err
}

// forgetPeak resets this process's peak of memory, with which Linux starts that of a child.
func forgetPeak() error {
	if runtime.GOOS != "linux" {
		return nil
	}
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

func median(costs []cost, field func(cost) float64) float64 {
	var values []float64
	for _, c := range costs {
		values = append(values, field(c))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func goOutput(dir string, env []string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// A cost is the time on the clock, and the most resident memory.
type cost struct {
	Seconds float64
	MB      int
}

// An order is carried out by a new process, in an empty folder, so that nothing is
// warm and its memory is its own. It is to write an input File, or else to measure.
type order struct {
	input
	File, Feature, Way string
}

const orderVariable = "SURVEY_ORDER"

func (o order) give() (c cost) {
	child := exec.Command(must(os.Executable()))
	child.Dir, child.Stderr = must(os.MkdirTemp("", "survey")), os.Stderr
	child.Env = append(os.Environ(), orderVariable+"="+string(must(json.Marshal(o))))
	output, err := child.Output()
	check(os.RemoveAll(child.Dir))
	if err != nil {
		log.Fatalf("%s%s %s at size %d: %v", o.File, o.Feature, o.Way, o.N, err)
	}
	check(json.Unmarshal(output, &c))
	return c
}

// best returns the fastest of three runs, or of as many as start within half a second.
func (o order) best() cost {
	start := time.Now()
	best := o.give()
	for runs := 1; runs < 3 && time.Since(start) < time.Second/2; runs++ {
		if c := o.give(); c.Seconds < best.Seconds {
			best = c
		}
	}
	return best
}

// carryOutOrder reports whether this process was started for one.
func carryOutOrder() bool {
	text, ordered := os.LookupEnv(orderVariable)
	if !ordered {
		return false
	}
	var o order
	check(json.Unmarshal([]byte(text), &o))
	var c cost
	if o.File != "" {
		o.write(o.File)
	} else {
		c = o.measure(features()[slices.IndexFunc(features(), func(f feature) bool { return f.name == o.Feature })])
	}
	check(json.NewEncoder(os.Stdout).Encode(c))
	return true
}

func (o order) measure(f feature) cost {
	switch o.Way {
	case bySDK:
		return o.measureSDK(f.sdk(o.input))
	case byCommand:
		return o.measureCommand(f.command)
	case byHTTP:
		return o.measureHTTP(f.serve, f.requests)
	}
	return cost{Seconds: f.peer.seconds(o.input)}
}

func timed(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

func (in input) measureSDK(work func()) (c cost) {
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)) // forgets the peak of the preparation
	if in.Profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(in.Profile))))
		defer pprof.StopCPUProfile()
	}
	c.Seconds = timed(work)
	_, peak, _ := strings.Cut(string(must(os.ReadFile("/proc/self/status"))), "VmHWM:")
	var kibibytes int64
	must(fmt.Sscan(peak, &kibibytes))
	return cost{c.Seconds, megabytes(kibibytes)}
}

func (in input) measureCommand(arguments string) cost {
	cmd := in.spanqa(arguments)
	return cost{timed(func() { check(cmd.Start()); wait(cmd) }), peakOf(cmd)}
}

// A request is the body of a POST to /v1/answer.
type request struct {
	Question string `json:"question"`
	Context  string `json:"context,omitempty"`
	Lang     string `json:"lang,omitempty"`
}

// callers is how many questions are asked at once, through the SDK or HTTP.
const callers = 4

// measureHTTP times the requests to a service that has started. The memory is the service's.
func (in input) measureHTTP(flags string, requests func(input) []request) cost {
	cmd := in.spanqa("serve --json --listen 127.0.0.1:0 " + flags)
	output := bufio.NewReader(must(cmd.StdoutPipe()))
	check(cmd.Start())
	var service struct{ URL string }
	if json.NewDecoder(output).Decode(&service) != nil {
		wait(cmd)
	}
	all, client := requests(in), &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}
	var posts errgroup.Group
	posts.SetLimit(callers)
	took := timed(func() {
		for _, r := range all {
			posts.Go(func() error { return r.post(client, service.URL) })
		}
		check(posts.Wait())
	})
	check(cmd.Process.Signal(syscall.SIGTERM))
	wait(cmd)
	return cost{took, peakOf(cmd)}
}

func (r request) post(client *http.Client, address string) error {
	reply, err := client.Post(strings.TrimSuffix(address, "/")+"/v1/answer", "application/json", bytes.NewReader(must(json.Marshal(r))))
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", reply.Status, body)
	}
	return err
}

func (in input) spanqa(arguments string) *exec.Cmd {
	cmd := exec.Command(in.Spanqa, in.arguments(arguments)...)
	cmd.Stderr, cmd.SysProcAttr = new(bytes.Buffer), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func wait(cmd *exec.Cmd) {
	if err := cmd.Wait(); err != nil {
		log.Fatalf("%v: %v\n%s", cmd, err, cmd.Stderr)
	}
}

func peakOf(cmd *exec.Cmd) int {
	return megabytes(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}

func megabytes(kibibytes int64) int { return int(kibibytes * 1024 / 1e6) }

//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/device/devicetest"
)

func shell(t *testing.T, script string) *exec.Cmd {
	t.Helper()
	return exec.CommandContext(t.Context(), "sh", "-c", script)
}

// checkTranscripts runs each "$" line of a page's console blocks, and expects the lines after it.
func checkTranscripts(t *testing.T, page string) {
	t.Helper()
	blocks := regexp.MustCompile("(?s)```console\n\\$ (.*?)```").FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		for step := range strings.SplitSeq(block[1], "\n$ ") {
			line, want, _ := strings.Cut(step, "\n")
			got, err := shell(t, line).CombinedOutput()
			if want == "" {
				require.NoError(t, err, line)
			}
			got = regexp.MustCompile(`(?m)^go: .*\n| +$`).ReplaceAll(got, nil) // modules being downloaded, and padding
			assert.Equal(t, strings.TrimSpace(want), strings.TrimSpace(string(got)), line)
		}
	}
}

func TestTheCommandsOfTheREADME(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil || testing.Short() {
		t.Skip("it builds calc with the go command")
	}
	t.Chdir("../..")
	readme := contents(t, "README.md")
	checkTranscripts(t, readme)
	assert.Contains(t, readme, "\ngo test ./...\n")
}

// Each page starts with the examples alone, which a release archive has too.
func TestTheCommandsOfTheManual(t *testing.T) {
	for name := range strings.FieldsSeq("auditing cli diagnostics limits locales migrating portfolios risk sensitivity solve sweep") {
		t.Run(name, func(t *testing.T) {
			page, examples := contents(t, "../../docs/"+name+".md"), t.TempDir()
			require.NoError(t, os.CopyFS(examples, os.DirFS("../../examples")))
			t.Chdir(examples)
			checkTranscripts(t, page)
		})
	}
}

const bigSave = "calc recalc quote.xlsx --device cpu --set 'D1:E100000==ROW()/7' -o out/quote.xlsx"

func TestAFullDiskLeavesTheOldFile(t *testing.T) {
	besideQuote(t)
	create(t, "out/quote.xlsx", "old")
	cmd := shell(t, "ulimit -f 2; exec calc recalc quote.xlsx -o out/quote.xlsx") // a write fails part of the way, as on a full disk
	output, err := cmd.CombinedOutput()
	require.Error(t, err)
	assert.Equal(t, 2, cmd.ProcessState.ExitCode())
	assert.Regexp(t, `^calc: write out/quote.xlsx: [^\n]+\n$`, string(output))
	assert.Equal(t, "old", contents(t, "out/quote.xlsx"))
	assert.Len(t, filesIn(t, "out"), 1)
}

func filesIn(t *testing.T, dir string) []os.DirEntry {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	return entries
}

func TestASignalDuringASaveLeavesAWholeFile(t *testing.T) {
	besideQuote(t)
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		create(t, "out/quote.xlsx", "old")
		cmd := shell(t, "exec "+bigSave)
		require.NoError(t, cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for len(filesIn(t, "out")) == 1 && len(ended) == 0 {
			time.Sleep(time.Millisecond)
		}
		_ = cmd.Process.Signal(signal) // it may have finished
		t.Logf("on %v it ended with: %v", signal, <-ended)
		if contents(t, "out/quote.xlsx") != "old" {
			t.Logf("the save finished before the signal %v", signal)
			succeed(t, "verify out/quote.xlsx")
		}
		if signal == os.Interrupt {
			assert.Len(t, filesIn(t, "out"), 1, "an interrupt leaves no temporary file")
		}
	}
}

func TestTwentyProcessesShareAColdKernelCache(t *testing.T) {
	if os.Getenv("CALC_TEST_CROWD") == "" {
		t.Skip("twenty compilers at once are slow; set CALC_TEST_CROWD=1, or run scripts/check-install crowd")
	}
	devicetest.Device(t)
	besideQuote(t)
	t.Setenv("CALC_CACHE_DIR", filepath.Join(t.TempDir(), "cold"))
	const line = "recalc quote.xlsx --device opencl --json --set D1:D1000=3 --set E1:E1000==D1*D1 --get E1000"
	var processes sync.WaitGroup
	outputs := make([][]byte, 20)
	for i := range outputs {
		processes.Go(func() {
			var err error
			process, said := shell(t, "calc "+line), new(strings.Builder)
			// PoCL's own cache can fail a build that two processes make at once, and is not the one under test.
			process.Env, process.Stderr = append(process.Environ(), "POCL_CACHE_DIR="+t.TempDir()), said
			outputs[i], err = process.Output()
			assert.NoError(t, err, said.String())
		})
	}
	processes.Wait()
	for _, output := range outputs {
		assert.Equal(t, map[string]any{"E1000": 9.0}, decode(t, string(output))["values"])
	}
	warm := decode(t, succeed(t, line))
	assert.Zero(t, warm["kernels_built"])
	assert.NotZero(t, warm["kernels_cached"])
}

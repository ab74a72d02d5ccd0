package main

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/oclcalc"
)

// printTable prints what rows writes, with its tab-separated columns aligned.
func printTable(w io.Writer, rows func(*printer)) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	p := &printer{w: table}
	rows(p)
	return cmp.Or(p.err, table.Flush())
}

// listing adds --json to a command, and returns how it prints: a value, or else a table.
func listing(cmd *cobra.Command) func(v any, rows func(*printer)) error {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	return func(v any, rows func(*printer)) error {
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), v)
		}
		return printTable(cmd.OutOrStdout(), rows)
	}
}

func byteSize(n int64) string {
	switch {
	case n >= 1<<30:
		return fmt.Sprintf("%.1f GiB", float64(n)/(1<<30))
	case n >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20))
	}
	return fmt.Sprintf("%.1f KiB", float64(n)/(1<<10))
}

func devicesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "devices",
		Short:   "List and test the OpenCL devices",
		Long:    "List the OpenCL devices, the best first, and run each one's self-test. An index is for --device.",
		Example: "  calc devices --json",
		Args:    cobra.NoArgs,
	}
	show := listing(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		devices := job.Devices(cmd.Context())
		return show(devices, func(p *printer) { listDevices(p, devices) })
	}
	return cmd
}

func listDevices(p *printer, devices []oclcalc.Info) {
	if len(devices) == 0 {
		p.line("No OpenCL device was found, so calc uses the CPU.")
		return
	}
	p.line("INDEX\tNAME\tGPU\tUNITS\tMEMORY\tPLATFORM\tDRIVER\tSTATE")
	for i, d := range devices {
		gpu, state := "no", "ready"
		if d.GPU {
			gpu = "yes"
		}
		if d.Unusable != "" {
			state = "unusable: " + d.Unusable
		}
		p.line("%d\t%s\t%s\t%d\t%s\t%s\t%s\t%s", i, d.Name, gpu, d.ComputeUnits, byteSize(d.Memory), d.Platform, d.Driver, state)
	}
}

// cacheJSON is what cache --json prints.
type cacheJSON struct {
	Dir     string               `json:"dir"`
	Entries []oclcalc.CacheEntry `json:"entries"`
}

func cacheCommand() *cobra.Command {
	var cache oclcalc.Cache
	cmd := &cobra.Command{
		Use:     "cache",
		Short:   "List the cache of compiled kernels",
		Long:    "List the cache of compiled OpenCL kernels. CALC_CACHE_DIR moves it, or is \"off\".",
		Example: "  calc cache\n  calc cache clear",
		Args:    cobra.NoArgs,
	}
	show := listing(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		entries, err := cache.List()
		if err != nil {
			return err
		}
		return show(cacheJSON{cache.Dir(), job.OrEmpty(entries)}, func(p *printer) { listCache(p, cache.Dir(), entries) })
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "clear",
		Short: "Empty the cache",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return cache.Clear() },
	})
	return cmd
}

func listCache(p *printer, dir string, entries []oclcalc.CacheEntry) {
	if dir == "" {
		p.line("The cache is off.")
		return
	}
	var total int64
	for i, e := range entries {
		if i == 0 {
			p.line("USED\tSIZE\tCONTENTS")
		}
		p.line("%s\t%s\t%s", e.Used.Format(time.DateTime), byteSize(e.Bytes), cmp.Or(e.Label, "damaged"))
		total += e.Bytes
	}
	p.line("%s: %s, %s", dir, counted(len(entries), "file"), byteSize(total))
}

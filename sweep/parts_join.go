package sweep

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/numeric/sketch"
)

// A partial is what a run of a sweep's scenarios came to. It travels as a gzip stream of two gob
// values, the extent and then the findings, so that parts can be sorted before any is unpacked.
type partial struct {
	extent
	findings
}

// partFormat changes with the meaning of any field of a part.
const partFormat = "calc sweep part 1"

// An extent is the scenarios of a sweep from First up to End.
type extent struct {
	Sweep      identity
	First, End int
}

// findings are the fields of a [sweeper] that depend on the results.
type findings struct {
	Sketches []*sketch.Sketch
	// Sample has those of the scenarios that are among the sweep's first. To run them again might take as long as all the parts did.
	Sample                  []sampled
	Failures                map[failure][]int
	Doubted, OfTexts        []model.Diagnostic
	ByExecutor              [3]int
	NotConverged            int
	Devices, DeviceFailures []string
}

func (p *partial) encode() ([]byte, error) {
	var encoded bytes.Buffer
	w, _ := gzip.NewWriterLevel(&encoded, gzip.BestSpeed) // which fails only for an unknown level
	w.Name = partFormat
	encoder := gob.NewEncoder(w)
	err := cmp.Or(encoder.Encode(p.extent), encoder.Encode(p.findings), w.Close())
	return encoded.Bytes(), err
}

// decodePart leaves out the findings, and so the checksum, unless the whole is wanted.
func decodePart(encoded []byte, whole bool) (*partial, error) {
	r, err := gzip.NewReader(bytes.NewReader(encoded))
	if err != nil || r.Name != partFormat {
		return nil, errors.New("it is no part of a sweep by this version of calc")
	}
	p, decoder := new(partial), gob.NewDecoder(r)
	if err = decoder.Decode(&p.extent); err == nil && whole {
		if err = decoder.Decode(&p.findings); err == nil {
			_, err = io.Copy(io.Discard, r)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return p, nil
}

// join takes parts in the order of their scenarios, so that the order in which they came has no bearing even on rounding.
func join(ctx context.Context, parts [][]byte) (joined *partial, err error) {
	extents, order := make([]extent, len(parts)), make([]int, len(parts))
	for i, encoded := range parts {
		p, err := decodePart(encoded, false)
		if err != nil {
			return nil, fmt.Errorf("part %d: %w", i+1, err)
		}
		extents[i], order[i] = p.extent, i
	}
	slices.SortStableFunc(order, func(i, k int) int { return cmp.Or(extents[i].First-extents[k].First, extents[i].End-extents[k].End) })
	for _, i := range order {
		p, err := decodePart(parts[i], true)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("part %d: %w", i+1, err)
		}
		if joined == nil {
			joined = &partial{extent{p.Sweep, p.First, p.First}, findings{Failures: map[failure][]int{}}}
			for range p.Sketches {
				joined.Sketches = append(joined.Sketches, sketch.New(len(p.Sketches), p.Sweep.Count))
			}
		}
		if err := cmp.Or(joined.Sweep.check(p.Sweep), checkAdjacent(joined.End, p.First)); err != nil {
			return nil, err
		}
		joined.End = p.End
		joined.add(ctx, &p.findings)
	}
	if joined == nil {
		return nil, errors.New("there are no parts")
	}
	return joined, nil
}

// checkAdjacent reports what is wrong if some scenarios end at one number, and the next begin at another.
func checkAdjacent(end, next int) error {
	switch {
	case end < next:
		return fmt.Errorf("no part has the scenarios from %d up to %d", end, next)
	case end > next:
		return fmt.Errorf("two parts have the scenarios from %d on", next)
	}
	return nil
}

// add takes in the findings of the scenarios that come next.
func (f *findings) add(ctx context.Context, next *findings) {
	for i, t := range next.Sketches {
		f.Sketches[i].Merge(t)
	}
	for kind, numbers := range next.Failures {
		all := slices.Concat(f.Failures[kind], numbers)
		f.Failures[kind] = all[:min(len(all), sketch.Examples)]
	}
	for _, d := range next.OfTexts { // an input has only that of its first text
		if !slices.ContainsFunc(f.OfTexts, func(known model.Diagnostic) bool { return known.Area == d.Area }) {
			f.OfTexts = append(f.OfTexts, d)
		}
	}
	for executor, n := range next.ByExecutor {
		f.ByExecutor[executor] += n
	}
	f.Sample, f.NotConverged = append(f.Sample, next.Sample...), f.NotConverged+next.NotConverged
	f.Doubted = core.MergeDiagnostics(ctx, append(f.Doubted, next.Doubted...))
	f.Devices, f.DeviceFailures = union(f.Devices, next.Devices), union(f.DeviceFailures, next.DeviceFailures)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

package job

import (
	"cmp"
	"context"
	"strconv"

	"github.com/calc/calc/oclcalc"
)

// Devices lists the OpenCL devices, having run each one's self-test.
func Devices(ctx context.Context) []oclcalc.Info {
	devices := oclcalc.Devices()
	for i, info := range devices {
		if d, err := oclcalc.Open(ctx, strconv.Itoa(i), nil); err != nil {
			devices[i].Unusable = cmp.Or(info.Unusable, err.Error())
		} else {
			d.Close()
		}
	}
	return OrEmpty(devices)
}

package agent

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/agent/internal/station"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/web"
)

// Check reports every fault in what the gate file refers to: its drivers, its
// lot file, its passwords, its tokens and its certificates. It opens no device, store or connection.
func Check(options Options) error {
	faults := []error{options.chooseDrivers()}
	gate := options.Gate
	for _, lane := range slices.Sorted(maps.Keys(options.Cameras)) {
		if camera, ok := options.Cameras[lane].(drivers.Checker); ok {
			if err := camera.Check(); err != nil {
				faults = append(faults, fmt.Errorf("lane %s: camera.%w", lane, err))
			}
		}
	}
	if gate != nil && gate.LotFile != "" {
		if _, err := configfile.Load(gate.LotFile, policy.Parse); err != nil {
			faults = append(faults, fmt.Errorf("lot_file: %w", err))
		}
	}
	if gate != nil && gate.Cloud != nil && options.Link == nil {
		if _, _, err := identity.Access(gate); err != nil {
			faults = append(faults, fmt.Errorf("cloud.%w", err))
		}
	}
	if gate != nil {
		faults = append(faults, station.Check(gate), checkLAN(gate))
		if _, err := web.Certificate(gate.Booth.CertFile, gate.Booth.KeyFile); err != nil {
			faults = append(faults, fmt.Errorf("booth.%w", err))
		}
	}
	return errors.Join(faults...)
}

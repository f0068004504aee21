package bench

import (
	"errors"
	"syscall"
	"time"
)

// load is the processor time that each part used while some time passed.
type load struct{ over, cloud, database, broker, gates time.Duration }

func (b *fleetBench) loadOf(work func() error) (l load, err error) {
	meters := map[*time.Duration]func() (time.Duration, error){&l.cloud: b.clouds.cpu, &l.gates: ownCPU}
	if b.database != nil {
		meters[&l.database], meters[&l.broker] = b.database.CPU, b.broker.CPU
	}
	// The first reading is left in its place, and the second turns it into the difference.
	read := func() (err error) {
		for total, meter := range meters {
			used, unread := meter()
			*total, err = used-*total, errors.Join(err, unread)
		}
		return err
	}
	began := time.Now()
	err = errors.Join(read(), work(), read())
	l.over = time.Since(began)
	return l, err
}

// beyond takes away what a lighter load would have used in the same time.
func (l load) beyond(lighter load) load {
	share := func(used time.Duration) time.Duration {
		return time.Duration(float64(used) * l.over.Seconds() / lighter.over.Seconds())
	}
	return load{l.over, l.cloud - share(lighter.cloud), l.database - share(lighter.database), l.broker - share(lighter.broker), l.gates - share(lighter.gates)}
}

func (l load) per(count float64) CPU {
	each := func(used time.Duration) float64 { return round(used.Seconds() * 1000 / count) }
	return CPU{Cloud: each(l.cloud), Database: each(l.database), Broker: each(l.broker), Gates: each(l.gates)}
}

func ownCPU() (time.Duration, error) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), err
}

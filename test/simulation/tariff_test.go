package simulation

import (
	"fmt"
	"time"
)

// The lot counts in minutes where a real one counts in hours, since every virtual second costs the programs' own tickers.
const (
	freeFor      = 30 * time.Second
	perMinute    = 100
	leaveWithin  = time.Minute
	releaseAfter = 20 * time.Second
)

func lotFile(releases bool) string {
	whenOffline := "hold"
	if releases {
		whenOffline = "release"
	}
	return fmt.Sprintf(`lot = %q
version = 1
currency = "CNY"
time_zone = "Asia/Shanghai"
leave_within = "%v"
when_offline = %q
release_after = "%v"

[[tariff]]
free = "%v"
steps = [{ every = "1m", price = "%.2f" }]
`, lotID, leaveWithin, whenOffline, releaseAfter, freeFor, perMinute/100.0)
}

// price is what the sign at the entrance says.
func price(stayed time.Duration) int {
	if stayed <= freeFor {
		return 0
	}
	return perMinute * int((stayed+time.Minute-1)/time.Minute)
}

package config

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Push is the settings of a camera that posts its reads to the agent over HTTP.
type Push struct {
	// Listen is the address that the camera posts to. Cameras may share one.
	Listen string `toml:"listen"`
	// Username tells apart the cameras on one address. It defaults to the lane's id.
	Username     string `toml:"username"`
	PasswordFile string `toml:"password_file"`
	// MaxAge is how old a record may be when it arrives, and still be a read.
	MaxAge time.Duration `toml:"max_age"`
	// TimeZone is the zone of the camera's times where they name none. "Local" is the computer's.
	TimeZone string `toml:"time_zone"`
	// Leaving is the camera's word for the direction that leads away from the arm.
	Leaving string `toml:"leaving"`
}

func (d CameraDriver) pushes() bool {
	_, found := pushDefaults[d]
	return found
}

func (p *Push) check(r *report, at key, lane string, taken claims) {
	if p.Listen == "" {
		r.add(at.dot("listen"), `is required: this computer's address on the cameras' network and a port, such as "192.168.1.10:8090"`)
	}
	r.check(at.dot("listen"), checkAddress(p.Listen))
	if strings.HasSuffix(p.Listen, ":0") {
		r.add(at.dot("listen"), "needs a fixed port for the camera to post to")
	}
	if p.Username != "" {
		r.check(at.dot("username"), CheckID(p.Username))
	}
	p.Username = cmp.Or(p.Username, lane)
	taken.claim(r, at.dot("username"), fmt.Sprintf("the username %q on %s", p.Username, p.Listen))
	r.requiredPath(at.dot("password_file"), &p.PasswordFile)
	between(r, at.dot("max_age"), p.MaxAge, 3*time.Second, time.Minute)
	if _, err := time.LoadLocation(p.TimeZone); err != nil {
		r.add(at.dot("time_zone"), `%.70q is not a time zone, such as "Asia/Shanghai"`, p.TimeZone)
	}
	if p.Leaving != "" {
		checkName(r, at.dot("leaving"), p.Leaving)
	}
}

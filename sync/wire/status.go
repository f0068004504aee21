package wire

import "time"

// GateStatus is the retained message on [Status].
type GateStatus struct {
	Gate string `json:"gate"`
	// Online says that the gate is connected to the broker. It is false in the will.
	Online bool   `json:"online"`
	Lot    string `json:"lot"`
	// ConfigVersion is that of the lot file in force, or 0 if there is none.
	ConfigVersion int64 `json:"config_version"`
	// ConfigError says why the last lot file received was refused. It is empty if it was not.
	ConfigError string `json:"config_error"`
	// Unsent counts the facts that the cloud has not confirmed.
	Unsent uint64 `json:"unsent"`
	// Via names the neighbour through which the gate reaches the cloud, while its own link is down.
	Via string `json:"via,omitempty"`
	// Neighbours is empty for a gate with no LAN.
	Neighbours []NeighbourStatus `json:"neighbours,omitempty"`
	// Inside counts the lot's open stays that the gate knows of.
	Inside int `json:"inside"`
	// Occupied leaves out stale stays, and allows for staff's last count. Free is nil for a lot with no capacity.
	Occupied int  `json:"occupied"`
	Free     *int `json:"free"`
	// Booked counts the bays that are kept now for cars that are not inside. They come off Free.
	Booked int `json:"booked,omitempty"`
	// Passes counts those that the gate holds, whether or not they are good now.
	Passes int     `json:"passes"`
	Alarms []Alarm `json:"alarms"`
	// Version is the program's.
	Version string `json:"version"`
	// Run is random, and new at each start. Two that take turns are two computers with one id.
	Run string `json:"run,omitempty"`
	// Time is the gate's clock when it published. A retained status may be of any age, and the will has no time.
	Time time.Time `json:"time,omitzero"`
	// ClockTrusted says that the gate's clock is synchronised.
	ClockTrusted bool `json:"clock_trusted"`
	// DiskFree and DiskSize are those of the data directory's file system.
	DiskFree int64 `json:"disk_free_bytes"`
	DiskSize int64 `json:"disk_size_bytes"`
}

// Alarm is a standing trouble at a gate.
type Alarm struct {
	Code string `json:"code"`
	// Subject is the lane or board in trouble, if any.
	Subject string `json:"subject,omitempty"`
	// Severity is "critical" or "warning".
	Severity string `json:"severity"`
	Text     string `json:"text"`
}

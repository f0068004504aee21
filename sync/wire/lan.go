package wire

// Standing is what a gate tells a neighbour of itself: on connecting, at each change and on a timer.
type Standing struct {
	// Route names the gates by which the sender reaches the cloud, from itself to the one with the uplink. It is empty if it does not.
	Route []string `json:"route,omitempty"`
	// Carried is how much of the receiver's feed the cloud is known to hold.
	Carried Position `json:"carried"`
	// Port is where the sender listens, if it does.
	Port string `json:"port,omitempty"`
	// Revoked holds the authority's signed notices of revoked keys. It is sent on connecting, and when it has grown.
	Revoked []string `json:"revoked,omitempty"`
}

// NeighbourStatus is another gate of the lot, as one gate sees it over the LAN.
type NeighbourStatus struct {
	// Gate is empty for an address that has not answered yet, and Address for a gate that is not dialled from here.
	Gate      string `json:"gate,omitempty"`
	Address   string `json:"address,omitempty"`
	Connected bool   `json:"connected"`
	// Unsent counts this gate's facts that the neighbour has not confirmed.
	Unsent uint64 `json:"unsent"`
}

// Package hikvision reads plates from the ISAPI event posts of Hikvision ANPR cameras.
package hikvision

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/push"
)

// New returns a camera for settings that [config.ParseGate] has checked. It
// remembers recent records in memoryFile, so that none is read again after a restart.
func New(settings config.Camera, memoryFile string) drivers.Camera {
	return push.New(protocol, settings, memoryFile)
}

var protocol = push.Protocol{Parse: parse, IsDocument: func(f push.Field) bool {
	return strings.HasSuffix(f.Name, ".xml") || strings.HasSuffix(f.FileName, ".xml") || strings.Contains(f.ContentType, "/xml")
}}

// noPlate is matched with its case, since UNKNOWN and NOPLATE can be real plates.
var noPlate = []string{"noPlate", "unknown"}

// colour comes before a Chinese plate. 黑 is also a province, so it is a colour only before another.
var colour = regexp.MustCompile(`^(?:黄绿|[蓝黄白绿]|黑(\p{Han}))`)

// alert names no namespace, because that varies with the firmware.
type alert struct {
	XMLName        xml.Name    `xml:"EventNotificationAlert"`
	Time           push.Scalar `xml:"dateTime"`
	Type           push.Scalar `xml:"eventType"`
	UUID           push.Scalar `xml:"UUID"`
	Retransmission push.Scalar `xml:"isDataRetransmission"`
	Plate          push.Scalar `xml:"ANPR>licensePlate"`
	OriginalPlate  push.Scalar `xml:"ANPR>originalLicensePlate"`
	Direction      push.Scalar `xml:"ANPR>direction"`
	Confidence     push.Scalar `xml:"ANPR>confidenceLevel"`
}

func parse(document []byte, zone *time.Location) (push.Message, error) {
	if len(document) == 0 {
		// Other events come in forms with no XML.
		return push.Message{}, nil
	}
	decoder := xml.NewDecoder(bytes.NewReader(document))
	// The document is in UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	var a alert
	if decoder.Decode(&a) != nil {
		return push.Message{}, push.NotA("an ISAPI EventNotificationAlert in XML")
	}
	switch {
	case a.Retransmission.IsTrue():
		return push.Message{Kind: push.Stored, Track: a.UUID.String()}, nil
	case strings.EqualFold(a.Type.String(), "heartBeat"):
		return push.Message{Time: a.Time.Time(zone)}, nil
	case !strings.EqualFold(a.Type.String(), "ANPR"):
		return push.Message{}, nil
	case a.Plate.String() == "":
		return push.Message{Kind: push.MorePictures, Track: a.UUID.String()}, nil
	}
	message := push.Message{
		Kind: push.Car, Time: a.Time.Time(zone), Track: a.UUID.String(), Plate: a.Plate.String(),
		NoPlate: slices.Contains(noPlate, a.Plate.String()), Confidence: a.Confidence, Direction: a.Direction.String(),
	}
	if !message.NoPlate {
		// The original keeps umlauts and other local letters.
		message.Plate = colour.ReplaceAllString(cmp.Or(a.OriginalPlate.String(), message.Plate), "$1")
	}
	return message, nil
}

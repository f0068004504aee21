package config

import (
	"maps"
	"reflect"
	"slices"
	"time"
)

// pushDefaults holds what differs between the network protocols.
var pushDefaults = map[CameraDriver]Camera{
	CameraVzenith:   {SilentAfter: 2 * time.Minute},
	CameraHikvision: {SilentAfter: 5 * time.Minute, Push: Push{Leaving: "reverse"}},
	CameraAxis:      {SilentAfter: 5 * time.Minute, ConfidenceScale: 1},
	CameraDahua:     {SilentAfter: 5 * time.Minute, Push: Push{Leaving: "Reverse"}},
	// It follows a car for some seconds before it reports, and need send no heartbeat.
	CameraPlateRecognizer: {ConfidenceScale: 1, Push: Push{MaxAge: 20 * time.Second}},
	CameraJSON:            {SilentAfter: 5 * time.Minute, ConfidenceScale: 1, Push: Push{Leaving: "away"}},
}

var cameraPresets = map[string]Camera{
	"nedap-anpr":              {Driver: CameraSerial, Template: "{plate}-{skip:3}"},
	"nedap-lumo":              {Driver: CameraSerial, Template: "{plate},{confidence}"},
	"vzenith":                 {Driver: CameraVzenith},
	"vzenith-gbk":             {Driver: CameraVzenith, Charset: GBK},
	"hikvision-anpr":          {Driver: CameraHikvision},
	"axis-lpv":                {Driver: CameraAxis},
	"dahua-itc":               {Driver: CameraDahua},
	"intelbras-lpr":           {Driver: CameraDahua},
	"plate-recognizer-stream": {Driver: CameraPlateRecognizer},
	"milesight-lpr":           {Driver: CameraJSON, NoPlate: []string{"No Plates"}, SilentAfter: 11 * time.Minute},
	"vaxtor":                  {Driver: CameraJSON, ConfidenceScale: 100, Push: Push{Leaving: "2"}},
}

// fillIn gives each key that the file leaves out its value from the preset, or else its driver's default.
func (c *Camera) fillIn(r *report, at key) {
	preset, known := cameraPresets[c.Preset]
	if !known && c.Preset != "" {
		oneOf(r, at.dot("preset"), c.Preset, slices.Sorted(maps.Keys(cameraPresets))...)
		// The keys that it would have filled in are not faults of their own.
		r.faulty[at] = true
	}
	c.take(r, at, preset)
	if c.Driver.pushes() {
		c.take(r, at, pushDefaults[c.Driver])
		c.take(r, at, Camera{Push: Push{MaxAge: 10 * time.Second, TimeZone: "Local"}})
	} else {
		c.take(r, at, Camera{Serial: defaultSerial(), Template: "{plate}"})
	}
	c.take(r, at, Camera{ConfidenceScale: 100, Charset: UTF8})
	c.NoPlate = slices.Clone(c.NoPlate)
}

// take copies the keys that have no value yet. A zero that the file spells out is a value.
func (c *Camera) take(r *report, at key, from Camera) {
	own, given := reflect.ValueOf(c).Elem(), reflect.ValueOf(from)
	for _, field := range reflect.VisibleFields(own.Type()) {
		name, value := field.Tag.Get("toml"), own.FieldByIndex(field.Index)
		if name != "" && value.IsZero() && !r.has(at.dot(name)) {
			value.Set(given.FieldByIndex(field.Index))
		}
	}
}

package slip

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

type Parcel struct {
	Shelf, Label, Note string
	Box                struct{ Name string }
}

func (p *Parcel) GetShelf() string { return p.Shelf }
func (p *Parcel) GetNote() string  { return p.Note }

func (p *Parcel) Validate() error {
	if !filepath.IsLocal(p.GetShelf()) || strings.HasPrefix(p.Label, "/") || !filepath.IsLocal(p.Box.Name) {
		return errors.New("bad parcel")
	}
	return nil
}

func receive(r *http.Request) (*Parcel, error) {
	var p Parcel
	if err := json.NewDecoder(r.Body).Decode(&p); err != nil {
		return nil, err
	}
	if err := p.Validate(); err != nil {
		return nil, err
	}
	return &p, nil
}

func EachFieldByItsOwnTest(r *http.Request) {
	var p Parcel
	if json.NewDecoder(r.Body).Decode(&p) != nil || p.Validate() != nil {
		return
	}
	os.Open(filepath.Join(uploads, p.Shelf))
	os.Open(filepath.Join(uploads, p.GetShelf()))
	os.Open(filepath.Join(uploads, p.Box.Name))
	os.Open(filepath.Join(uploads, p.Label))     // want request
	os.Open(filepath.Join(uploads, p.Note))      // want request
	os.Open(filepath.Join(uploads, p.GetNote())) // want request
}

func ValidatedStructIsReturned(r *http.Request) {
	p, _ := receive(r)
	os.Open(filepath.Join(uploads, p.Shelf))
	os.Open(filepath.Join(uploads, p.Box.Name))
	os.Open(filepath.Join(uploads, p.Note)) // want request
}

type parcelOffice struct{ onParcel func(*Parcel) }

func newParcelOffice() parcelOffice {
	return parcelOffice{onParcel: func(p *Parcel) {
		os.Open(filepath.Join(uploads, p.Shelf))
		os.Open(filepath.Join(uploads, p.Note)) // want request
	}}
}

func (o parcelOffice) ValidatedStructIsPassedOn(r *http.Request) {
	var p Parcel
	if json.NewDecoder(r.Body).Decode(&p) == nil && p.Validate() == nil {
		o.onParcel(&p)
	}
}

func (o parcelOffice) TestedBeforeItIsAssigned(r *http.Request, p *Parcel) {
	if shelf := r.FormValue("s"); filepath.IsLocal(shelf) {
		p.Shelf = shelf
		o.onParcel(p)
	}
}

type Freight struct{ Parcels []Parcel }

func checkShelves(f *Freight) error {
	for i := range f.Parcels {
		if !filepath.IsLocal(f.Parcels[i].Shelf) {
			return errors.New("bad shelf")
		}
	}
	if !filepath.IsLocal(f.Parcels[0].Note) {
		return errors.New("bad note")
	}
	return nil
}

func EachElementOfAList(r *http.Request) {
	var f Freight
	if json.NewDecoder(r.Body).Decode(&f) != nil || checkShelves(&f) != nil {
		return
	}
	for _, p := range f.Parcels {
		if p.Shelf == "skip" {
			continue
		}
		if !filepath.IsLocal(p.Box.Name) {
			return
		}
	}
	for _, p := range f.Parcels {
		if !filepath.IsLocal(p.Label) {
			return
		}
	}
	for _, p := range f.Parcels {
		os.Open(filepath.Join(uploads, p.Shelf))
		os.Open(filepath.Join(uploads, p.Label))
		os.Open(filepath.Join(uploads, p.Note))     // want request
		os.Open(filepath.Join(uploads, p.Box.Name)) // want request
	}
}

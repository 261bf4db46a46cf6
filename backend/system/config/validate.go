package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-playground/validator/v10"

	"loopagent/backend/base/phrase"
)

// Validate checks a settings struct against its `validate` tags, and words each fault for a person.
func Validate(value any) error {
	check := validator.New(validator.WithRequiredStructEnabled())
	check.RegisterTagNameFunc(func(field reflect.StructField) string {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		return name
	})
	err := check.Struct(value)
	faults, ok := errors.AsType[validator.ValidationErrors](err)
	if !ok {
		return err
	}
	words := make([]phrase.Phrase, len(faults))
	for i, fault := range faults {
		_, path, _ := strings.Cut(fault.Namespace(), ".")
		words[i] = phrase.Join(" ", setting(path), demand(fault))
	}
	return phrase.Join("; ", words...).Err()
}

// setting names a setting as the file does. By its code, a settings page puts its own name in that place.
func setting(path string) phrase.Phrase { return phrase.New("config.setting", "%s", path) }

func demand(fault validator.FieldError) phrase.Phrase {
	switch fault.Tag() {
	case "required", "required_if", "required_unless", "required_without":
		return phrase.New("config.required", "is required")
	case "oneof":
		choices := strings.ReplaceAll(fault.Param(), " ", ", ")
		return phrase.New("config.oneOf", "must be one of %s, not %q", choices, fmt.Sprint(fault.Value()))
	case "min", "gte":
		return phrase.New("config.atLeast", "must be at least %s", fault.Param())
	case "max", "lte":
		return phrase.New("config.atMost", "must be at most %s", fault.Param())
	case "ltfield":
		return phrase.New("config.lessThan", "must be less than %s", setting(strings.ToLower(fault.Param()[:1])+fault.Param()[1:]))
	case "url", "http_url":
		return phrase.New("config.webAddress", "must be an address that starts with http:// or https://")
	case "unique":
		return phrase.New("config.unique", "holds the same name twice")
	default:
		return phrase.New("config.invalid", "is not valid (%s)", fault.Tag())
	}
}

"""The world at the moment observed: calendar, sky, weather and news."""

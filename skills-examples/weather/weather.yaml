apiVersion: skillgate.dev/v1alpha1
kind: Skill
metadata:
  name: weather
  namespace: skills-examples
  annotations:
    skillgate.dev/dev-command: node server.js
spec:
  id: weather:get:current:v1
  description: Gives the current temperature, humidity and conditions in a city, from OpenWeather.
  knownLimits:
    - Of several cities with one name, the provider chooses; add a country code, as in "Paris,FR".
  effects: none
  timeoutMs: 5000
  retry: {attempts: 2}
  inputSchema:
    type: object
    required: [city]
    properties:
      city: {type: string, minLength: 1, maxLength: 100}
  outputSchema:
    type: object
    required: [city, celsius, humidityPercent, conditions]
    properties:
      city: {type: string}
      celsius: {type: number}
      humidityPercent: {type: number, minimum: 0, maximum: 100}
      conditions: {type: string}
  verificationHooks:
    - name: earthly-temperature
      expression: $.celsius > -95 && $.celsius < 60
      errorMessage: The provider's temperature is not a plausible one in Celsius.
  # With no output, any answer that meets the contract passes. A wrong key never takes traffic.
  examples:
    - {name: london, input: {city: "London,GB"}}
  container:
    image: skillgate-examples:0.1.0
    command: [node, /skills/weather/server.js]
    env:
      - name: WEATHER_API_KEY
        valueFrom:
          secretKeyRef: {name: weather, key: api-key, optional: true}

<?xml version="1.0" encoding="UTF-8"?>
<!-- Adds voice control, which needs Bluetooth. -->
<featureModel>
  <struct>
    <and name="BCS" mandatory="true">
      <alt name="Wiper" mandatory="true">
        <feature name="Budget"/>
        <feature name="Premium"/>
      </alt>
      <and name="Door_System" mandatory="true">
        <feature name="Power_Window"/>
        <feature name="Heatable_Mirrors"/>
      </and>
      <and name="Security">
        <feature name="CLS"/>
        <feature name="RCK"/>
      </and>
      <and name="Infotainment">
        <feature name="Bluetooth"/>
        <feature name="USB"/>
        <feature name="Voice_Control"/>
      </and>
      <and name="Automatic_Driving">
        <feature name="Cruise_Control" mandatory="true"/>
        <feature name="ACC"/>
      </and>
    </and>
  </struct>
  <constraints>
    <rule><imp><var>RCK</var><var>CLS</var></imp></rule>
    <rule><imp><var>Voice_Control</var><var>Bluetooth</var></imp></rule>
  </constraints>
</featureModel>

<?xml version="1.0" encoding="UTF-8"?>
<!-- The running example of Pett et al. (2021), written from the paper's description. -->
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
      </and>
    </and>
  </struct>
  <constraints>
    <rule><imp><var>RCK</var><var>CLS</var></imp></rule>
  </constraints>
</featureModel>

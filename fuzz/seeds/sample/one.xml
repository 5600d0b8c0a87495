<?xml version="1.0"?>
<configuration>
<feature name="Car" automatic="selected"/>
<feature name="Auto" manual="unselected" automatic="undefined"/>
<feature name="Radio"/>
</configuration>
